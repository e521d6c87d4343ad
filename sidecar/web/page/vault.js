// What the browser keeps for one user across a reload or a log-out. It is encrypted with a key that Akin gives only to
// that user, and that is never stored, so the browser's other users can read none of it.

import { call } from "./api.js";

const cacheName = "akin-vault";
const expiresHeader = "Akin-Expires";
const lifetimeMs = 7 * 24 * 60 * 60 * 1000;

/** AES-GCM takes a nonce of 96 bits (NIST SP 800-38D, section 5.2.1.1). */
const nonceBytes = 12;

/**
 * The items that are not in the browser's storage, by path. Most are there a moment later.
 * A page that is served over plain HTTP can neither encrypt nor store, and so its items stay here.
 * @type {Map<string, Blob>}
 */
const onlyInMemory = new Map();

/** @type {Promise<unknown>} the last use of the storage, for which the next one waits */
let lastUse = Promise.resolve();

addEventListener("beforeunload", (event) => {
  if (onlyInMemory.size > 0) {
    // This makes the browser ask, in its own words.
    event.preventDefault();
  }
});

/**
 * Runs a task on the storage, after all earlier ones. It returns nothing if the browser refuses.
 * @template T
 * @param {(cache: Cache) => Promise<T>} task
 * @returns {Promise<T | undefined>}
 */
function useStorage(task) {
  const use = lastUse.then(async () => task(await caches.open(cacheName))).catch(() => undefined);
  lastUse = use;
  return use;
}

/** @param {Cache} cache */
async function deleteExpired(cache) {
  for (const request of await cache.keys()) {
    const response = await cache.match(request);
    if (Number(response?.headers.get(expiresHeader)) < Date.now()) {
      await cache.delete(request);
    }
  }
}

useStorage(deleteExpired);

/**
 * Opens the present user's folder of some name. The name may be a patient's data, since only a keyed hash is stored.
 * @param {string} name
 */
export async function openFolder(name) {
  // Akin is asked each time, since someone else may have logged in from another tab.
  /** @type {Akin.Session} */
  const { drafts: keys } = await call("GET /session");
  if (!keys) {
    dispatchEvent(new Event("akin:expired"));
    throw new Error("your session has ended");
  }
  if (!isSecureContext) {
    return new Folder(keys, `/${keys.owner}/${name}/`);
  }
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(keys.key + name));
  return new Folder(keys, `/vault/${toHex(new Uint8Array(hash))}/`);
}

/** Returns a new name for an item. It works over plain HTTP too, where crypto.randomUUID is missing. */
export function randomID() {
  return toHex(crypto.getRandomValues(new Uint8Array(16)));
}

/** @param {Uint8Array} bytes */
function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A Folder holds items by name, each for a week. */
export class Folder {
  #hexKey;
  #path;

  /**
   * @param {Akin.DraftKeys} keys
   * @param {string} path starts the path of each item
   */
  constructor(keys, path) {
    this.owner = keys.owner;
    this.#hexKey = keys.key;
    this.#path = path;
  }

  /**
   * Keeps an item, and tells whether it will outlive the page.
   * @param {string} name
   * @param {Blob} content
   */
  async put(name, content) {
    const path = this.#path + name;
    onlyInMemory.set(path, content);
    const isStored = await useStorage(async (cache) => {
      const headers = { [expiresHeader]: String(Date.now() + lifetimeMs) };
      await cache.put(path, new Response(await this.#encrypt(content), { headers }));
      onlyInMemory.delete(path);
      return true;
    });
    return Boolean(isStored);
  }

  /** @param {string} name */
  async delete(name) {
    onlyInMemory.delete(this.#path + name);
    await useStorage((cache) => cache.delete(this.#path + name));
  }

  /** Returns all the items, by name. */
  async list() {
    /** @type {Map<string, Blob>} */
    const items = new Map();
    await useStorage(async (cache) => {
      for (const request of await cache.keys()) {
        const path = new URL(request.url).pathname;
        const response = path.startsWith(this.#path) && (await cache.match(request));
        if (response) {
          items.set(path.slice(this.#path.length), await this.#decrypt(await response.arrayBuffer()));
        }
      }
    });
    for (const [path, content] of onlyInMemory) {
      if (path.startsWith(this.#path)) {
        items.set(path.slice(this.#path.length), content);
      }
    }
    return items;
  }

  #key() {
    const bytes = Uint8Array.from(this.#hexKey.match(/../g) ?? [], (digits) => parseInt(digits, 16));
    return crypto.subtle.importKey("raw", bytes, "AES-GCM", false, ["encrypt", "decrypt"]);
  }

  /** @param {Blob} content */
  async #encrypt(content) {
    const iv = crypto.getRandomValues(new Uint8Array(nonceBytes));
    const plain = await content.arrayBuffer();
    const encrypted = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await this.#key(), plain);
    return new Blob([iv, encrypted]);
  }

  /** @param {ArrayBuffer} stored the nonce, and then the encrypted content */
  async #decrypt(stored) {
    const iv = stored.slice(0, nonceBytes);
    const plain = await crypto.subtle.decrypt({ name: "AES-GCM", iv }, await this.#key(), stored.slice(nonceBytes));
    return new Blob([plain]);
  }
}
