// Setups, with their files, kept in this browser so that a job can be run again after a reload.
// The server keeps readings but no files. Without this store, the page asks for the file again.

const TABLE = "setups";
const MOST_KEPT = 40;
const KEPT_MILLISECONDS = 7 * 24 * 3600 * 1000;

let database;

const outcome = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function open() {
  const request = indexedDB.open("ogive");
  request.onupgradeneeded = () => request.result.createObjectStore(TABLE, { keyPath: "name" });
  const opened = await outcome(request);
  const table = opened.transaction(TABLE, "readwrite").objectStore(TABLE);
  const records = (await outcome(table.getAll())).sort((a, b) => b.time - a.time);
  records.forEach(({ name, time }, rank) => {
    if (rank >= MOST_KEPT || time < Date.now() - KEPT_MILLISECONDS) table.delete(name);
  });
  return opened;
}

async function inTable(action) {
  try {
    const opened = await (database ??= open());
    return await outcome(action(opened.transaction(TABLE, "readwrite").objectStore(TABLE)));
  } catch {
    return undefined; // the browser forbids it, or has no room
  }
}

export const keep = (name, setup) =>
  inTable((table) => table.put({ name, setup, time: Date.now() }));

export const forget = (name) => inTable((table) => table.delete(name));

export const recall = async (name) => (await inTable((table) => table.get(name)))?.setup;
