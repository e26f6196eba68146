// usage: node bundle.js DIR    Bundles the page into DIR, with the licence of each library that ends up in it.
import { build } from "esbuild";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { argv } from "node:process";
import { fileURLToPath, URL } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));
const outdir = resolve(argv[2]);

const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: [
    { in: "src/main/web/main.tsx", out: "page" },
    { in: "src/main/web/style/page.css", out: "page" },
    { in: "src/main/web/index.html", out: "index" },
    { in: "src/main/web/icon.svg", out: "icon" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "eof",
  metafile: true,
  logLevel: "warning",
});

const libraries = Object.keys(metafile.inputs).flatMap(
  (path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const notices = [...new Set(libraries)].sort().map((folder) => {
  const read = (file) => readFileSync(join(here, folder, file), "utf8");
  const { name, version } = JSON.parse(read("package.json"));
  const licence = readdirSync(join(here, folder)).find((file) => file.startsWith("LICENSE"));
  return `== ${name} ${version}\n\n${read(licence).trim()}\n`;
});
const introduction =
  "Ebb's page contains these libraries. The notices of code within them are at the end of page.js.\n";
writeFileSync(join(outdir, "licences.txt"), [introduction, ...notices].join("\n"));
