use super::check;

#[test]
fn follows_renamed_imports_and_exports() {
    check(
        r#"
//- main.ts
import { shown as open, other } from "./lib";
import * as lib from "./lib";
function main() {
    open(); //> main -> lib.ts:hidden
    lib.shown(); //> main -> lib.ts:hidden
    other(); //> main -> lib.ts:shown
}
//- lib.ts
function hidden() {}
function shown() {}
export { hidden as shown, shown as other };
"#,
    );
}

#[test]
fn follows_default_exports() {
    check(
        r#"
//- main.ts
import a from "./named";
import b from "./late";
import c from "./tidy";
import D from "./shape";
import e from "./object";
a(); //> - -> named.ts:named
b(); //> - -> late.ts:late
c(); //> - -> tidy/index.ts:tidy
new D().area(); //> - -> shape.ts:shape; - -> shape.ts:shape.area
e.run(); //> - -> object.ts:run
//- named.ts
export default function named() {}
//- late.ts
const late = () => {};
export default late;
//- tidy/index.ts
export default async () => {};
//- shape.ts
export default class { area() {} }
//- object.ts
export default { run() {} };
"#,
    );
}

#[test]
fn sees_through_barrels() {
    check(
        r#"
//- main.ts
import { deep, own, renamed, group, fromPackage } from "./barrel";
deep(); //> - -> barrel/inner/deep.ts:deep
own(); //> - -> barrel/index.ts:own
renamed(); //> - -> barrel/inner/deep.ts:fallback
group.deep(); //> - -> barrel/inner/deep.ts:deep
fromPackage();
//- barrel/index.ts
export * from "./inner";
export * from "some-package";
export * as group from "./inner";
export { default as renamed } from "./inner/deep";
export function own() {}
//- barrel/inner/index.ts
export * from "./deep";
export * from "..";
//- barrel/inner/deep.ts
export function deep() {}
export function own() {}
export default function fallback() {}
"#,
    );
}

#[test]
fn reads_js_specifiers_as_their_typescript() {
    check(
        r#"
//- main.mts
import { a } from "./a.js";
import { b } from "./b.mjs";
import { c } from "./c.service";
a(); b(); c(); //> - -> a.ts:a; - -> b.mts:b; - -> c.service.tsx:c
//- a.ts
export const a = () => {};
//- b.mts
export const b = () => {};
//- c.service.tsx
export const c = () => {};
"#,
    );
}

#[test]
fn applies_the_nearest_configuration_and_what_it_extends() {
    check(
        r#"
//- tsconfig.base.json
{
    // Comments and trailing commas are allowed.
    "compilerOptions": { "paths": { "@/*": ["absent/*", "web/src/*"], "@/shared/*": ["shared/*"], }, },
}
//- web/tsconfig.json
{ "extends": "../tsconfig.base" }
//- web/src/main.ts
import { local } from "@/local";
import { shared } from "@/shared/util";
import { generated } from "@/generated";
local(); //> - -> web/src/local.ts:local
shared(); //> - -> shared/util.ts:shared
generated(); //> - -> ?generated
//- web/src/local.ts
export function local() {}
//- shared/util.ts
export function shared() {}
//- cli/jsconfig.json
{ "compilerOptions": { "baseUrl": "src" } }
//- cli/src/deep/main.js
import { local } from "local";
local(); //> - -> cli/src/local.js:local
//- cli/src/local.js
export function local() {}
"#,
    );
}

#[test]
fn a_configuration_that_cannot_be_followed_leaves_its_imports_in_doubt() {
    for config in [r#"{ "extends": "./config/base.json" }"#, "{ }}"] {
        check(&format!(
            r#"
//- tsconfig.json
{config}
//- src/main.ts
import {{ save }} from "@app/util";
save(); //> - -> ?save
//- src/util.ts
export function keep() {{}}
"#
        ));
    }
}

#[test]
fn finds_aliases_beside_an_empty_configuration_and_in_a_package() {
    check(
        r#"
//- app/tsconfig.json
{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }
//- app/tsconfig.app.json
{ "extends": ["@acme/config/web.json"] }
//- packages/typescript-config/package.json
{ "name": "@acme/config" }
//- packages/typescript-config/web.json
{ "compilerOptions": { "paths": { "~/*": ["${configDir}/src/*"] } } }
//- app/src/main.ts
import { util } from "~/util";
util(); //> - -> app/src/util.ts:util
//- app/src/util.ts
export function util() {}
"#,
    );
}

#[test]
fn maps_workspace_packages_back_to_their_source() {
    check(
        r##"
//- app/package.json
{ "imports": { "#own/*": "./own/*.js" }, "dependencies": { "@acme/ui": "workspace:*", "left-pad": "^2.0.0" } }
//- app/main.ts
import { button } from "@acme/ui";
import { chart } from "@acme/ui/charts/line";
import { start } from "@acme/core";
import { open } from "@acme/core/compiled/node/files";
import { own } from "#own/thing";
import { pad } from "left-pad";
button(); //> - -> ui/src/index.tsx:button
chart(); //> - -> ui/src/plots/line.ts:chart
start(); //> - -> core/code/index.ts:start
open(); //> - -> core/code/node/files.ts:open
own(); //> - -> app/own/thing.ts:own
pad();
//- app/own/thing.ts
export function own() {}
//- ui/package.json
{ "name": "@acme/ui", "exports": { ".": { "types": "./dist/esm/index.d.ts" }, "./charts/*": "./dist/plots/*.mjs" } }
//- ui/src/index.tsx
export function button() {}
//- ui/src/plots/line.ts
export function chart() {}
//- core/package.json
{ "name": "@acme/core", "main": "compiled/index.js" }
//- core/tsconfig.json
{ "compilerOptions": { "rootDir": "code", "outDir": "compiled" } }
//- core/code/index.ts
export function start() {}
//- core/code/node/files.ts
export function open() {}
//- examples/left-pad/package.json
{ "name": "left-pad", "version": "1.0.0" }
//- examples/left-pad/index.js
export function pad() {}
"##,
    );
}

#[test]
fn follows_dynamic_imports() {
    check(
        r#"
//- main.ts
async function main() {
    const { load: renamed } = await import("./lazy");
    renamed(); //> main -> lazy.ts:load
    (await import("./lazy")).load(); //> main -> lazy.ts:load
    import("./lazy").then(({ load }) => load()); //> main -> lazy.ts:load
    const module = await import("./lazy");
    module.default(); //> main -> lazy.ts:fallback
}
//- lazy.ts
export function load() {}
export default function fallback() {}
"#,
    );
}

#[test]
fn never_ties_a_global_or_a_package_to_a_namesake() {
    check(
        r#"
//- main.ts
import { parse } from "yaml";
import client from "http-client";
export function main(format: () => void) {
    fetch("/");
    parse();
    client.parse();
    JSON.parse("1");
    format();
    client.create().parse(); //> main -> ?parse
    shout(); //> main ~> page.js:shout
    ambient(); //> main -> globals.d.ts:ambient; main -> ?ambient
}
//- util.ts
export function fetch() {}
export function parse() {}
export function format() {}
//- page.js
function shout() {}
//- globals.d.ts
declare function ambient(): void;
"#,
    );
}

#[test]
fn merges_declarations_across_files() {
    check(
        r#"
//- main.ts
import { Registry } from "./registry";
import * as host from "host";
function main(registry: Registry, extra: Extra) {
    registry.own(); //> main -> registry.ts:Registry.own
    registry.added(); //> main -> plugin.ts:Registry.added
    extra.use(); //> main -> plugin.ts:Extra.use
    host.window.show(); //> main -> host.d.ts:window.show; main -> ?show
}
//- registry.ts
export interface Registry { own(): void }
//- plugin.ts
export {};
declare module "./registry" { interface Registry { added(): void } }
declare global { interface Extra { use(): void } }
//- host.d.ts
declare module "host" { namespace window { function show(): void } }
"#,
    );
}

#[test]
fn reads_source_whatever_its_folder_is_called() {
    check(
        r#"
//- scripts/release.ts
import { bundle } from "../build/bundle";
import { ship } from "../deploy/ship";
bundle(); ship(); //> - -> build/bundle.ts:bundle; - -> deploy/ship.ts:ship
//- package.json
{}
//- build/bundle.ts
export function bundle() {}
//- src/bundle.ts
export function bundle() {}
//- deploy/ship.ts
export function ship() {}
"#,
    );
}

#[test]
fn takes_a_bundlers_alias_for_a_possible_path() {
    check(
        r#"
//- package.json
{ "dependencies": { "next": "15" } }
//- src/main.js
import { button } from "components/button";
import { link } from "next/link";
button(); //> - ~> src/components/button.js:button
link();
//- src/components/button.js
export function button() {}
//- src/next/link.js
export function link() {}
"#,
    );
}
