// Plays each piece of a module's sound right after the one before, a little behind its arrival.

const SOUND_DELAY = 0.08, LONGEST_SOUND_DELAY = 0.3; // in seconds

class Speaker {
  constructor() {
    /** @type {?AudioContext} */
    this.context = null;
    this.origin = -Infinity; // the context's time for the sound's position 0
  }

  /** @param {ArrayBuffer} parcel as presenter.c makes it */
  play(parcel) {
    const header = new DataView(parcel), pairs = new Int16Array(parcel, 16);
    const rate = header.getUint32(4, true), position = header.getFloat64(8, true);
    const context = this.context || (this.context = new AudioContext({sampleRate: rate}));
    if (context.state !== 'running' || pairs.length === 0) {
      // A browser keeps a page silent until its user has clicked or typed in it.
      if (/** @type {any} */ (navigator).userActivation.hasBeenActive)
        context.resume().catch(() => {});
      return;
    }
    const delay = this.origin + position / rate - context.currentTime;
    if (delay > LONGEST_SOUND_DELAY) { // the sound card's clock has fallen behind the module's
      this.origin -= pairs.length / 2 / rate;
      return;
    }
    if (delay < 0)
      this.origin = Math.round((context.currentTime + SOUND_DELAY) * rate - position) / rate;
    const buffer = context.createBuffer(2, pairs.length / 2, rate);
    for (const channel of [0, 1]) {
      const samples = buffer.getChannelData(channel);
      for (let index = 0; index < samples.length; index++)
        samples[index] = pairs[2 * index + channel] / 0x8000;
    }
    const source = context.createBufferSource();
    source.buffer = buffer;
    source.connect(context.destination);
    source.start(this.origin + position / rate);
  }

  close() {
    if (this.context)
      this.context.close();
    this.context = null;
  }
}
