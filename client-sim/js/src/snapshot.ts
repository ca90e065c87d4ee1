/** Where `save` writes. Numbers are 32 bits, little-endian, as a schema describes them. */
export class SnapshotWriter {
  #bytes = new Uint8Array(256);
  #view = new DataView(this.#bytes.buffer);
  #size = 0;

  /** A whole number, with or without a sign. A fraction or a NaN is a bug, and throws. */
  int(value: number): void {
    if ((value | 0) !== value && value >>> 0 !== value) {
      throw new RangeError(`cannot save ${value}: it is not a 32-bit whole number`);
    }
    const at = this.#extend(4);
    this.#view.setInt32(at, value, true);
  }

  bytes(bytes: Uint8Array): void {
    const at = this.#extend(bytes.length);
    this.#bytes.set(bytes, at);
  }

  /** Gives what was written, good until the next write, and starts again. */
  take(): Uint8Array {
    const written = this.#bytes.subarray(0, this.#size);
    this.#size = 0;
    return written;
  }

  #extend(size: number): number {
    const at = this.#size;
    this.#size += size;
    if (this.#size > this.#bytes.length) {
      const larger = new Uint8Array(2 * this.#size);
      larger.set(this.#bytes);
      this.#bytes = larger;
      this.#view = new DataView(larger.buffer);
    }
    return at;
  }
}

/** What `load` reads. Reading past the end throws, and bytes left over refuse the snapshot. */
export class SnapshotReader {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** How many bytes are left. */
  get left(): number {
    return this.#bytes.length - this.#at;
  }

  int(): number {
    return this.#view.getInt32(this.#advance(4), true);
  }

  unsigned(): number {
    return this.int() >>> 0;
  }

  /** A copy of the next `size` bytes. */
  bytes(size: number): Uint8Array {
    const at = this.#advance(size);
    return this.#bytes.slice(at, at + size);
  }

  #advance(size: number): number {
    if (!(size >= 0 && size <= this.left)) throw new RangeError("the snapshot is cut short");
    this.#at += size;
    return this.#at - size;
  }
}
