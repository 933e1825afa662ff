import { Writable } from "node:stream";

/** Keeps the head and the tail of a stream. Bytes are decoded only at the end, so no letter is split between chunks. */
export class BoundedOutput extends Writable {
  private readonly halfBytes: number;
  private chunks: Buffer[] = [];
  private heldBytes = 0;
  private totalBytes = 0;

  constructor(limitBytes: number) {
    super();
    this.halfBytes = Math.ceil(limitBytes / 2);
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.chunks.push(chunk);
    this.heldBytes += chunk.length;
    this.totalBytes += chunk.length;
    if (this.heldBytes > 4 * this.halfBytes) [this.chunks, this.heldBytes] = [this.ends(), 2 * this.halfBytes];
    done();
  }

  text(): string {
    if (this.totalBytes <= 2 * this.halfBytes) return Buffer.concat(this.chunks).toString();
    const [head, tail] = this.ends();
    const wholeHead = new TextDecoder().decode(head, { stream: true });
    const wholeTail = tail.toString().replace(/^\uFFFD{1,3}/, "");
    return `${wholeHead}\n[${this.totalBytes - 2 * this.halfBytes} bytes left out]\n${wholeTail}`;
  }

  private ends(): [Buffer, Buffer] {
    const held = Buffer.concat(this.chunks);
    return [held.subarray(0, this.halfBytes), held.subarray(held.length - this.halfBytes)];
  }
}
