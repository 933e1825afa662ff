// Preloaded into a service: on SIGUSR2 it prints its processor time, then its heap after a collection.
let probes = 0;
let ownMicroseconds = 0;

function usedMicroseconds() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

process.on("SIGUSR2", () => {
  const before = usedMicroseconds();
  const cpuMs = (before - ownMicroseconds) / 1_000;
  globalThis.gc();
  ownMicroseconds += usedMicroseconds() - before;
  console.log(`probe ${++probes} ${JSON.stringify({ cpuMs, heapBytes: process.memoryUsage().heapUsed })}`);
});
