// WebAssembly would silently round or wrap a number, so each is checked before it crosses.

export function checkWhole(name: string, value: unknown, min = 0, max = 0xffffffff): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) {
    return value;
  }
  throw new RangeError(`${name} is ${String(value)}; use a whole number from ${min} to ${max}`);
}

/** 32 bits, which JavaScript's operators may have given a sign. */
export function checkBits(name: string, value: unknown): number {
  return checkWhole(name, value, -0x80000000) >>> 0;
}

/** A seat's input, filled up with zeros to the game's `count` words. */
export function checkInput(input: number | ArrayLike<number>, count: number): number[] {
  const words = typeof input === "object" ? input : [input];
  if (words.length > count) {
    throw new RangeError(`the input has ${words.length} words, but the game takes ${count}`);
  }
  return Array.from({ length: count }, (_, i) =>
    i < words.length ? checkBits("an input", words[i]) : 0,
  );
}
