// JavaScript values as the packets of protocol/page.h, converted as Chrome converted them.

const PACKET = {message: 1, blocking: 2, response: 3, created: 4, reply: 5, log: 6, fetch: 7};
const VAR = {
  undefined: 0, null: 1, bool: 2, int32: 3, double: 4, string: 5, array: 7, dictionary: 8,
  buffer: 9,
};
const PACKET_LIMIT = 512 << 20;
const DEPTH_LIMIT = 500;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', {ignoreBOM: true});

class PacketWriter {
  constructor() {
    this.bytes = new Uint8Array(64);
    this.numbers = new DataView(this.bytes.buffer);
    this.size = 0;
  }

  // Makes room, and returns where it starts.
  /** @param {number} count */
  extend(count) {
    const start = this.size;
    this.size += count;
    if (this.size > PACKET_LIMIT)
      throw new RangeError(`it is longer than ${PACKET_LIMIT >> 20} MiB`);
    if (this.size > this.bytes.length) {
      const larger = new Uint8Array(this.size + start);
      larger.set(this.bytes);
      this.bytes = larger;
      this.numbers = new DataView(larger.buffer);
    }
    return start;
  }

  // Returns where its contents go.
  /** @param {number} type @param {number} contentsSize */
  begin(type, contentsSize) {
    const start = this.extend(1 + contentsSize);
    this.bytes[start] = type;
    return start + 1;
  }

  /** @param {number} type @param {number} integer */
  putInteger(type, integer) {
    const start = this.begin(type, 4);
    this.numbers.setInt32(start, integer, true);
  }

  /** @param {number} number */
  putNumber(number) {
    if (Object.is(number | 0, number)) {
      this.putInteger(VAR.int32, number);
    } else {
      const start = this.begin(VAR.double, 8);
      this.numbers.setFloat64(start, number, true);
    }
  }

  /** @param {number} type @param {Uint8Array} bytes */
  putBytes(type, bytes) {
    this.putInteger(type, bytes.length);
    const start = this.extend(bytes.length);
    this.bytes.set(bytes, start);
  }

  // Any other object is a dictionary, even a typed array. The tag is the same in every frame.
  /** @param {any} object @param {number} depth */
  putObject(object, depth) {
    const tag = Object.prototype.toString.call(object).slice('[object '.length, -1);
    if (tag === 'ArrayBuffer') {
      this.putBytes(VAR.buffer, new Uint8Array(object));
    } else if (tag === 'String' || tag === 'Number' || tag === 'Boolean') {
      this.put(object.valueOf(), depth);
    } else if (Array.isArray(object)) {
      this.putInteger(VAR.array, object.length);
      for (let index = 0; index < object.length; index++)
        this.put(object[index], depth + 1);
    } else {
      const keys = Object.keys(object);
      this.putInteger(VAR.dictionary, keys.length);
      for (const key of keys) {
        this.put(key, depth + 1);
        this.put(object[key], depth + 1);
      }
    }
  }

  /** @param {unknown} value @param {number} depth */
  put(value, depth) {
    if (depth > DEPTH_LIMIT)
      throw new RangeError(`it contains itself, or is nested more than ${DEPTH_LIMIT} deep`);
    if (value === undefined || value === null)
      this.begin(value === null ? VAR.null : VAR.undefined, 0);
    else if (typeof value === 'boolean')
      this.putInteger(VAR.bool, Number(value));
    else if (typeof value === 'number')
      this.putNumber(value);
    else if (typeof value === 'string')
      this.putBytes(VAR.string, encoder.encode(value));
    else if (typeof value === 'object' || typeof value === 'function')
      this.putObject(value, depth);
    else
      throw new TypeError(`Pepper has no ${typeof value}`);
  }
}

// The packet with its size.
/** @param {number} kind @param {unknown[]} values */
function encodePacket(kind, values) {
  const writer = new PacketWriter();
  writer.extend(4);
  writer.begin(kind, 0);
  for (const value of values)
    writer.put(value, 0);
  writer.numbers.setUint32(0, writer.size - 4, true);
  return writer.bytes.subarray(0, writer.size);
}

class PacketReader {
  /** @param {ArrayBuffer} packet */
  constructor(packet) {
    this.numbers = new DataView(packet);
    this.position = 1; // after the kind
  }

  // Moves past some bytes, and returns where they start.
  /** @param {number} count */
  skip(count) {
    this.position += count;
    return this.position - count;
  }

  takeCount() {
    return this.numbers.getUint32(this.skip(4), true);
  }

  takeBytes() {
    const size = this.takeCount();
    return new Uint8Array(this.numbers.buffer, this.skip(size), size);
  }

  takeArray() {
    const array = [];
    for (let count = this.takeCount(); count > 0; count--)
      array.push(this.take());
    return array;
  }

  // Assigning would let the key "__proto__" change the object's prototype.
  takeDictionary() {
    const dictionary = {};
    for (let count = this.takeCount(); count > 0; count--) {
      const key = String(this.take());
      const member = {value: this.take(), writable: true, enumerable: true, configurable: true};
      Object.defineProperty(dictionary, key, member);
    }
    return dictionary;
  }

  /** @returns {any} */
  take() {
    const type = this.numbers.getUint8(this.skip(1));
    switch (type) {
      case VAR.undefined: return undefined;
      case VAR.null: return null;
      case VAR.bool: return this.takeCount() !== 0;
      case VAR.int32: return this.takeCount() | 0;
      case VAR.double: return this.numbers.getFloat64(this.skip(8), true);
      case VAR.string: return decoder.decode(this.takeBytes());
      case VAR.buffer: return this.takeBytes().slice().buffer;
      case VAR.array: return this.takeArray();
      case VAR.dictionary: return this.takeDictionary();
      default: throw new TypeError(`a packet has the unknown type ${type}`);
    }
  }
}

// The values of a packet that has come without its size.
/** @param {ArrayBuffer} packet */
function decodePacket(packet) {
  const reader = new PacketReader(packet);
  const values = [];
  while (reader.position < packet.byteLength)
    values.push(reader.take());
  return values;
}
