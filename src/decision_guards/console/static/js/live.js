// The page's one stream of events: "verdicts", "reviews", and "problem" (a sentence, or null when all is well).
import { address, UNREACHABLE } from "./api.js";

const events = new EventTarget();
const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));
let source;

export const on = (name, listener) => events.addEventListener(name, (event) => listener(event.detail));

export function connect(filters) {
  source?.close();
  source = new EventSource(address("events", filters));
  let told = null;
  for (const name of ["verdicts", "reviews"]) {
    source.addEventListener(name, (event) => {
      emit("problem", null);
      emit(name, JSON.parse(event.data));
    });
  }
  source.addEventListener("problem", (event) => (told = JSON.parse(event.data)));
  source.addEventListener("error", () => {
    emit("problem", told ?? UNREACHABLE);
    told = null;
  });
}
