// Keeping the page current. It asks the server what is newest, in short requests. A stream would keep a connection
// open for each tab, and a browser allows six to one server, after which every button would hang.
import { get } from "./api.js";

const [IN_SIGHT, OUT_OF_SIGHT, PATIENCE] = [500, 2000, 8000]; // milliseconds
const events = new EventTarget();
const followers = [];

/** The events are "problem" (a sentence, or null when all is well), "waiting" (a count) and "label" (a row). */
export const on = (name, listener) => events.addEventListener(name, (event) => listener(event.detail));
export const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

/** Calls `follower` with the ledger's newest sequence numbers, {verdicts, labels, notes}, after each poll. */
export const follow = (follower) => followers.push(follower);

/** The page says "Live" only once every follower has caught up. */
export async function start() {
  for (;;) {
    try {
      const newest = await get("newest", {}, PATIENCE);
      await Promise.all(followers.map((follower) => follower(newest)));
      emit("problem", null);
    } catch (error) {
      emit("problem", error.message);
    }
    await new Promise((resume) => setTimeout(resume, document.hidden ? OUT_OF_SIGHT : IN_SIGHT));
  }
}
