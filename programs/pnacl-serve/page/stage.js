// What the user sees of an instance. The element shows stage.html, as it could any page, so the
// browser itself lays out, clips, stacks and transforms the picture.

const STAGE_CALLBACK = Symbol.for('pnacl-serve.stage');
const PICTURE_HEADER_SIZE = 64;

class Stage {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    /** @type {?Window} A browser loads it again if the element is hidden and then shown. */
    this.window = null;
    /** @type {?CanvasRenderingContext2D} */
    this.context = null;
    /** @type {?HTMLElement} */
    this.notice = null;
    this.cursor = 'default';
  }

  /** @param {Window} stageWindow */
  attach(stageWindow) {
    this.window = stageWindow;
    this.context = stageWindow.document.getElementsByTagName('canvas')[0].getContext('2d');
    stageWindow.document.documentElement.style.cursor = this.cursor;
  }

  /** @param {ArrayBuffer} parcel as screen.c makes it */
  draw(parcel) {
    if (!this.context)
      return;
    const [, width, height, , left, top, right] = new Uint32Array(parcel, 0, 8);
    const place = new Float64Array(parcel, 32, 4);
    const canvas = this.context.canvas;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, {width, height});
    ['left', 'top', 'width', 'height'].forEach(
        (name, index) => canvas.style.setProperty(name, `${place[index]}px`));
    const pixels = new Uint8ClampedArray(parcel, PICTURE_HEADER_SIZE);
    this.context.putImageData(new ImageData(pixels, right - left), left, top);
  }

  /** @param {{name?: string, pixels: number[], width: number, x: number, y: number}} cursor */
  setCursor({name, pixels, width, x, y}) {
    if (name) {
      this.cursor = name;
    } else {
      const image = new ImageData(new Uint8ClampedArray(new Uint32Array(pixels).buffer), width);
      const canvas = Object.assign(document.createElement('canvas'), {width, height: image.height});
      /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d')).putImageData(image, 0, 0);
      this.cursor = `url(${canvas.toDataURL()}) ${x} ${y}, default`;
    }
    if (this.window && !this.window.closed)
      this.window.document.documentElement.style.cursor = this.cursor;
  }

  // The text lies over the element and not in it, since many an element has no size at all. It may
  // be the module's, so it must never be taken for markup.
  /** @param {string} text */
  showFailure(text) {
    const notice = this.notice = this.element.ownerDocument.createElement('pnacl-failure');
    notice.textContent = text;
    notice.setAttribute('role', 'alert');
    const box = this.element.getBoundingClientRect();
    notice.style.cssText = `all: initial; position: absolute; z-index: 2147483647; padding: 8px;
        box-sizing: border-box; width: ${Math.max(box.width, 420)}px; min-height: ${box.height}px;
        border: 1px solid #a00; background: #fee; color: #400; font: 13px/1.4 sans-serif;
        white-space: pre-wrap; overflow-wrap: anywhere`;
    // An element that is hidden, or inside a hidden one, has no place of its own.
    const hasPlace = this.element.getClientRects().length > 0;
    if (hasPlace)
      this.element.after(notice);
    else
      this.element.ownerDocument.documentElement.append(notice);
    const start = notice.getBoundingClientRect();
    const left = Math.max(0, Math.min(box.left, innerWidth - start.width));
    notice.style.setProperty('translate', `${left - start.left}px ${box.top - start.top}px`);
  }

  clear() {
    if (this.notice)
      this.notice.remove();
    if (this.context)
      this.context.canvas.width = 0;
  }
}
