import type { Failure } from "../api/client";
import { keepToken } from "../api/credentials";
import { type About, CLASSES } from "../api/types";
import { ago, counted, moment, sentence } from "../model/text";
import { usePage } from "./context";
import { Notice, To } from "./parts";

/** A gap that ended this recently is still news. */
const RECENT_MS = 15 * 60_000;

/** In place of the picture: why there is none. */
export function NoPicture({ failure, about, retry }: { failure?: Failure; about: About; retry: () => void }) {
  if (!failure) return <Notice title="Connecting to the controller…" />;
  const cause = <p>{sentence(failure.message)}</p>;
  if (!failure.isRefusal) {
    return (
      <Notice title="The controller can't be reached">
        {cause}
        <p class="muted">The page keeps trying.</p>
      </Notice>
    );
  }
  const unknown = failure.code === "UNAUTHENTICATED";
  return (
    <Notice title={unknown ? "Ebb doesn't know who you are" : "Ebb won't show this"}>
      {cause}
      {failure.code === "PERMISSION_DENIED" && <p>If you may read one namespace, name it above.</p>}
      {about.takesTokens && <SignIn retry={retry} />}
    </Notice>
  );
}

function SignIn({ retry }: { retry: () => void }) {
  const submit = (event: Event) => {
    event.preventDefault();
    keepToken((new FormData(event.currentTarget as HTMLFormElement).get("token") as string).trim());
    retry();
  };
  return (
    <form onSubmit={submit}>
      <p class="muted">
        Run <code>ebb ui</code>, or paste a viewer's token. It is kept only in this tab.
      </p>
      <pre>kubectl -n ebb-system create token ebb-viewer --audience ebb</pre>
      <input
        id="token"
        name="token"
        type="password"
        aria-label="Token"
        placeholder="Token"
        autocomplete="off"
        required
        pattern="\s*[!-~]+\s*"
      />
      <button class="primary">Sign in</button>
    </form>
  );
}

/** Above the picture: what to know before trusting it. */
export function Banners({ failure, ungrouped }: { failure?: Failure; ungrouped?: Failure }) {
  const { about, picture } = usePage();
  const recent = picture.gaps.filter((gap) => !gap.to || picture.now - Date.parse(gap.to) < RECENT_MS);
  const latest = recent.at(-1);
  if (failure) {
    return (
      <p class="banner danger" role="alert">
        <b>Disconnected.</b> This is how things stood at {moment(picture.now)}. {sentence(failure.message)} The page
        keeps trying.
      </p>
    );
  }
  return (
    <>
      {about.source === "recording" && (
        <p class="banner">A recording, played over and over. Its sleep and wake are acted out.</p>
      )}
      {about.source === "capture" && (
        <p class="banner">A packet capture, as of {moment(picture.now)}. Ages count from then.</p>
      )}
      {ungrouped && (
        <p class="banner warning">
          The controller gives no applications, so workloads are grouped by namespace: {ungrouped.message}
        </p>
      )}
      {latest && (
        <p class="banner warning">
          <To change={{ select: "gaps" }}>{counted(recent.length, "recent gap")}</To> in what was observed, one of them
          since {ago(latest.from, picture.now)}: {latest.detail}
        </p>
      )}
    </>
  );
}

/** In place of a tab that has nothing to show. */
export function Empty() {
  const { view, picture } = usePage();
  if (picture.workloads.size === 0 && picture.edges.length === 0) {
    return (
      <Notice
        title={view.namespace ? `Nothing is known in the namespace ${view.namespace}` : "Nothing has been observed yet"}
      >
        <p>There are no workloads here, and no agent has reported traffic. Whatever comes will appear by itself.</p>
      </Notice>
    );
  }
  if (picture.workloads.size === 0 && view.tab !== "map") {
    return (
      <Notice title="There are no workloads">
        <p>
          With no <code>--cluster</code> file or kubeconfig, peers are only addresses. The map shows those.
        </p>
      </Notice>
    );
  }
  return (
    <Notice title="Nothing matches these filters">
      <To change={{ search: "", application: "", workload: "", selector: "", since: "", classes: [...CLASSES] }}>
        Show everything
      </To>
    </Notice>
  );
}
