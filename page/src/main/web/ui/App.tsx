import { useMemo, useState } from "preact/hooks";
import { takeKey } from "../api/credentials";
import type { About } from "../api/types";
import { MapTab } from "../map/MapTab";
import { groupsOf, narrow } from "../model/groups";
import { sceneOf } from "../model/scene";
import { Panel } from "../panels/Panel";
import { ActivityTab } from "./ActivityTab";
import { PageContext, usePage } from "./context";
import { Filters } from "./Filters";
import { Header } from "./Header";
import { OverviewTab } from "./OverviewTab";
import { type Theme, useFeed, useTask, useTheme, useView } from "./hooks";
import { RecommendationsTab } from "./RecommendationsTab";
import { RulesTab } from "./RulesTab";
import { Sidebar } from "./Sidebar";
import { Banners, Empty, NoPicture } from "./Trouble";
import { UsageTab } from "./UsageTab";

export function App({ about }: { about: About }) {
  const [view, go] = useView();
  const [theme, toggleTheme] = useTheme();
  const [attempt, setAttempt] = useState(0);
  const retry = () => setAttempt((last) => last + 1);
  const news = useFeed(view, about.source === "capture", attempt);
  const { picture, failure } = news;
  const groups = useMemo(() => (picture ? groupsOf(picture) : []), [picture]);
  useTask((signal) => {
    addEventListener("hashchange", () => takeKey() && retry(), { signal });
    addEventListener("keydown", (event) => event.key === "Escape" && go({ select: "" }), { signal });
  }, []);

  return (
    <>
      <Header view={view} go={go} news={news} source={about.source} theme={theme} toggleTheme={toggleTheme} />
      <Filters view={view} go={go} picture={picture} />
      {picture ? (
        <PageContext.Provider value={{ about, view, go, picture, groups }}>
          <Banners failure={failure} ungrouped={news.ungrouped} />
          <Body theme={theme} stale={failure !== undefined} />
        </PageContext.Provider>
      ) : (
        <NoPicture failure={failure} about={about} retry={retry} />
      )}
    </>
  );
}

function Body({ theme, stale }: { theme: Theme; stale: boolean }) {
  const { view, picture, groups } = usePage();
  const scene = useMemo(() => (view.tab === "map" ? sceneOf(picture, groups, view) : undefined), [picture, view]);
  const tab = () => {
    if (view.tab === "overview") return <OverviewTab />;
    if (view.tab === "rules") return <RulesTab />;
    if (view.tab === "usage") return <UsageTab />;
    if ((scene?.boxes ?? narrow(groups, view)).length === 0) return <Empty />;
    if (scene) return <MapTab scene={scene} theme={theme} />;
    return view.tab === "activity" ? <ActivityTab /> : <RecommendationsTab />;
  };
  return (
    <div class={stale ? "body stale" : "body"}>
      {groups.length > 0 && view.tab !== "overview" && <Sidebar />}
      <main>{tab()}</main>
      {view.select && <Panel key={view.select} scene={scene} />}
    </div>
  );
}
