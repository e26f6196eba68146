import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { About } from "../api/types";
import type { Group } from "../model/groups";
import type { Picture } from "../model/picture";
import type { View } from "../model/view";

/** Changes the view. Changes in a row that are made by `typing` are one step in the browser's history. */
export type Go = (change: Partial<View>, typing?: boolean) => void;

export interface Page {
  about: About;
  view: View;
  go: Go;
  picture: Picture;
  /** All of them, whatever the search. */
  groups: Group[];
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  const page = useContext(PageContext);
  if (!page) throw new Error("there is no picture yet");
  return page;
}
