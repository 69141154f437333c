// Math.random as a function of the query and the task, so that a task can run twice.
// The generator is sfc32.

const state = new Int32Array(4);

function next(): number {
  const result = (state[0] + state[1] + state[3]++) | 0;
  state[0] = state[1] ^ (state[1] >>> 9);
  state[1] = state[2] + (state[2] << 3);
  state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
  return result >>> 0;
}

export function seedRandom(query: number, stage: number, task: number): void {
  state.set([query, stage, task, 1]);
  for (let round = 0; round < 16; round++) next();
}

export function random(): number {
  return ((next() >>> 11) * 2 ** 32 + next()) / 2 ** 53;
}
