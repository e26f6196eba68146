import { render } from "preact";
import { takeKey } from "./api/credentials";
import type { About } from "./api/types";
import { App } from "./ui/App";
import { Notice } from "./ui/parts";

try {
  takeKey();
  const about = (await (await fetch("about.json")).json()) as About;
  document.body.replaceChildren();
  render(<App about={about} />, document.body);
} catch (error) {
  render(<Notice title="The page can't start">{String(error)}</Notice>, document.body);
}
