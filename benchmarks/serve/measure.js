// The browser's half of benchmarks/pages.py.

/** @param {EventTarget} target @param {string} type @returns {Promise<any>} */
function nextEvent(target, type) {
  return new Promise(resolve => target.addEventListener(type, resolve, {once: true}));
}

/** @param {string} attributes @returns {Promise<any>} */
async function startModule(attributes) {
  document.body.innerHTML = `<embed type="application/x-pnacl" src="module.nmf" ${attributes}>`;
  await nextEvent(document.embeds[0], 'load');
  return document.embeds[0];
}

// In milliseconds for each.
/** @param {EventTarget} target @param {() => void} send @param {number} count */
async function timeRoundTrips(target, send, count) {
  const start = performance.now();
  for (let index = 0; index < count; index++) {
    send();
    await nextEvent(target, 'message');
  }
  return (performance.now() - start) / count;
}

// Short batches take turns, so that both meet the same noise. A size of 0 is a short string.
/** @param {number} port @param {number} size @param {number} count @param {number} batches */
async function compareRoundTrips(port, size, count, batches) {
  const element = await startModule('width=0 height=0');
  const socket = new WebSocket(`ws://127.0.0.1:${port}/`);
  socket.binaryType = 'arraybuffer';
  await nextEvent(socket, 'open');
  const message = size ? new ArrayBuffer(size) : 'position startpos';
  const times = [];
  for (let batch = 0; batch < batches; batch++) {
    times.push([await timeRoundTrips(socket, () => socket.send(message), count),
                await timeRoundTrips(element, () => element.postMessage(message), count)]);
  }
  socket.close();
  return times;
}

// How many of the screen's refreshes in a second have something new.
/** @param {() => boolean} refresh @param {number} seconds */
async function rateOfNewFrames(refresh, seconds) {
  const start = await new Promise(requestAnimationFrame);
  let count = 0, now = start;
  while (now - start < 1000 * seconds) {
    now = await new Promise(requestAnimationFrame);
    count += Number(refresh());
  }
  return 1000 * count / (now - start);
}

// First the page paints the same animation itself, and then the module does.
/** @param {'moving' | 'fading'} kind @param {number} seconds */
async function compareAnimations(kind, seconds) {
  document.body.innerHTML = '<canvas width=1280 height=720></canvas>';
  const canvas = document.getElementsByTagName('canvas')[0];
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const image = context.createImageData(1280, 720), pixels = new Uint32Array(image.data.buffer);
  let number = 0;
  const own = await rateOfNewFrames(() => {
    number++;
    pixels.fill(kind === 'fading' ? 0xff000000 | number << 16 : 0xff0000ff);
    for (let y = 0, x = number * 4 % 1080; kind === 'moving' && y < 200; y++)
      pixels.fill(0xffffffff, y * 1280 + x, y * 1280 + x + 200);
    context.putImageData(image, 0, 0);
    return true;
  }, seconds);

  await startModule(`arg1=game ${kind}=200 width=1280 height=720`);
  const stage = /** @type {any} */ (frames[0]).CanvasRenderingContext2D.prototype;
  const draw = stage.putImageData;
  let isNew = false;
  stage.putImageData = /** @param {unknown[]} all */ function(...all) {
    isNew = true;
    draw.apply(this, all);
  };
  const takeNews = () => {
    const wasNew = isNew;
    isNew = false;
    return wasNew;
  };
  await rateOfNewFrames(takeNews, 1); // for the JIT
  const modules = await rateOfNewFrames(takeNews, seconds);
  document.body.replaceChildren();
  return [own, modules];
}

Object.assign(window, {compareRoundTrips, compareAnimations});
