//! What the graph cannot resolve, it must admit.

use super::{TypeScript, check, fixture};

#[test]
fn javascript_values_have_every_type_that_they_are_given() {
    check(
        "
//- a.js
class Foo { m() {} }
class Bar { m() {} }
export function pick(flag, given = new Foo()) { //> pick -> Foo
  let w = new Foo(); //> pick -> Foo
  if (flag) { w = new Bar(); } //> pick -> Bar
  w.m(); //> pick ~> Foo.m; pick ~> Bar.m
  given.m(); //> pick -> Foo.m; pick -> ?m
}
class Service {
  constructor(options) {
    this.d = options.d || new Foo(); //> Service.constructor -> Foo
    this.e = new Foo(); //> Service.constructor -> Foo
  }
  swap() { this.e = new Bar(); } //> Service.swap -> Bar
  go() {
    this.d.m(); //> Service.go -> Foo.m; Service.go -> ?m
    this.e.m(); //> Service.go ~> Foo.m; Service.go ~> Bar.m
  }
}
",
    );
}

#[test]
fn javascript_implements_the_declarations_beside_it() {
    check(
        "
//- e.d.ts
export declare function run(): void;
export declare class Job { start(): void; static list(): void }
//- e.js
export function run() {}
export class Job { start() {} static list() {} }
//- types.d.ts
export declare function apart(): void;
//- use.ts
import { run, Job } from './e.js';
import { apart } from './types';
export function use(job: Job) {
  run(); //> use -> e.d.ts:run; use ~> e.js:run
  job.start(); //> use -> e.d.ts:Job.start; use ~> e.js:Job.start
  Job.list(); //> use -> e.d.ts:Job.list; use ~> e.js:Job.list
  apart(); //> use -> types.d.ts:apart; use -> ?apart
}
",
    );
}

#[test]
fn a_class_or_object_implements_a_type_whose_members_it_has() {
    check(
        "
//- a.ts
interface Repo { find(): void; save(): void; close?(): void }
interface Sink { put(): void }
class Reader { find() {} }
class Pg extends Reader { save() {} } //> Pg &> Reader
class Half { save() {} }
class Bin { put() {} }
class Picky { put(key: string) {} }
export function use(repo: Repo, sink: Sink) {
  repo.find(); //> use -> Repo.find; use ~> Reader.find
  repo.save(); //> use -> Repo.save; use ~> Pg.save
  sink.put(); //> use -> Sink.put; use ~> Bin.put
}
",
    );
}

#[test]
fn one_method_that_many_classes_have_links_none_of_them() {
    let classes: String = (0..9).map(|n| format!("class C{n} {{ close() {{}} }}\n")).collect();
    let fixture = format!(
        "//- a.ts\ninterface Open {{ close(): void }}\n{classes}function end(it: Open) {{ it.close() }} //> end -> Open.close"
    );
    check(&fixture);
    assert_eq!(fixture::implicit::<TypeScript>(&fixture).len(), 9);
}

#[test]
fn imports_through_an_unknown_alias_keep_their_doubt() {
    check(
        "
//- src/api.js
export function save() {}
export default function client() {}
//- src/a.js
import api, { save as store } from '@/api';
import { save as keep } from '#elsewhere';
export function f() {
  store(); //> f ~> src/api.js:save
  api(); //> f ~> src/api.js:client
  keep(); //> f -> ?keep; f -> ?save
}
",
    );
}

#[test]
fn a_method_of_an_unknown_receiver_may_be_handed_on() {
    check(
        "
//- a.js
class Worker { work() {} }
export function start(w) { setTimeout(w.work, w.delay); } //> start &> ?work
",
    );
}

#[test]
fn a_static_method_is_dispatched_unless_its_class_is_named() {
    check(
        "
//- a.ts
class Base {
  static run() { this.hook() } //> Base.run -> Base.hook; Base.run ~> Kid.hook
  static hook() {}
}
class Kid extends Base { static hook() {} } //> Kid &> Base
Base.hook(); //> - -> Base.hook
",
    );
}

#[test]
fn accessors_and_methods_under_a_library_base_are_implicit() {
    let fixture = "
//- a.ts
import { Component } from 'react';
class Page extends Component { render() {} }
class Money { set cents(n) {} toJSON() {} add() {} static make() { return new this() } }
class Euro extends Money {}
";
    assert_eq!(
        fixture::implicit::<TypeScript>(fixture),
        ["Page.render", "Money", "Money.cents", "Money.toJSON", "Euro"]
    );
}
