import { link as address } from "../api/credentials";
import type { About } from "../api/types";
import type { News } from "../model/feed";
import { tally } from "../model/status";
import { number } from "../model/text";
import { TABS, type View } from "../model/view";
import type { Go } from "./context";
import type { Theme } from "./hooks";
import { Badge, CopyButton } from "./parts";

interface Props {
  view: View;
  go: Go;
  news: News;
  source: About["source"];
  theme: Theme;
  toggleTheme: () => void;
}

function connection({ picture, failure }: News, source: About["source"]): string {
  if (failure) return failure.isRefusal ? "refused" : "disconnected";
  if (!picture) return "connecting";
  return source;
}

export function Header({ view, go, news, source, theme, toggleTheme }: Props) {
  const link = connection(news, source);
  const other = theme === "dark" ? "light" : "dark";
  return (
    <header class="top">
      <h1>
        <img src="icon.svg" alt="" /> Ebb
      </h1>
      <nav aria-label="Views">
        {TABS.map((tab) => (
          <button id={`tab-${tab}`} aria-current={view.tab === tab} onClick={() => go({ tab })}>
            {tab}
          </button>
        ))}
      </nav>
      <div class="totals" aria-label="Workloads">
        {news.picture &&
          [...tally(news.picture.workloads.values())].map(([state, count]) => (
            <Badge state={state}>
              {number(count)} {state.toLowerCase()}
            </Badge>
          ))}
      </div>
      <span id="connection" class={link} role="status">
        {link}
      </span>
      <CopyButton
        id="link"
        label="Copy link"
        text={address()}
        title="It lets whoever has it on this machine do all that you can here"
      />
      <button id="theme" aria-label={`Use the ${other} theme`} title={`Use the ${other} theme`} onClick={toggleTheme}>
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <circle cx="8" cy="8" r="6.25" fill="none" stroke="currentColor" stroke-width="1.5" />
          <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
        </svg>
      </button>
    </header>
  );
}
