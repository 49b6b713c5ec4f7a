use super::check;

#[test]
fn follows_require_to_each_form_of_export() {
    check(
        r#"
//- main.js
const whole = require("./whole");
const { short, long: renamed, inline } = require("./object");
const one = require("./each").one;
const each = require("./forward");
function main() {
    whole(); //> main -> whole.js:build
    whole.extra(); //> main -> whole.js:build.extra
    short(); //> main -> object.js:short
    renamed(); //> main -> object.js:long; main ~> object.js:short
    inline(); //> main -> object.js:inline
    one(); //> main -> each.js:one
    each.two(); //> main -> each.js:second
    require("./each").one(); //> main -> each.js:one
    require("fs").inline();
}
//- whole.js
module.exports = build;
function build() {}
build.extra = function () {};
//- object.js
function short() {}
module.exports = { short, long: short, inline() {} }; //> - &> short; long &> short
//- each.js
function second() {}
exports.one = function () { exports.two(); }; //> one -> second
module.exports.two = second;
//- forward.js
module.exports = require("./each");
"#,
    );
}

#[test]
fn mixes_with_typescript_imports() {
    check(
        r#"
//- main.ts
import Store = require("./store");
import legacy, { named } from "./legacy";
function main(store: Store) {
    store.get(); //> main -> store.ts:Store.get
    Store.open(); //> main -> store.ts:Store.open
    legacy.named(); //> main -> legacy.js:named
    named(); //> main -> legacy.js:named
}
//- store.ts
class Store { get() {} }
namespace Store { export function open() {} }
export = Store;
//- legacy.js
exports.named = () => {};
"#,
    );
}

#[test]
fn knows_constructor_functions_and_prototypes() {
    check(
        r#"
//- queue.js
var util = require("util");
var Base = require("./base");
function Queue() {
    this.base = new Base(); //> Queue -> base.js:Base
    this.push(); //> Queue -> Queue.push
}
util.inherits(Queue, Base); //> - &> Queue; - &> base.js:Base
Queue.prototype.push = function () {
    var self = this;
    self.emit(); //> Queue.push -> base.js:emit
    this.base.emit(); //> Queue.push -> base.js:emit
};
new Queue().push(); //> - -> Queue; - -> Queue.push
//- base.js
module.exports = Base;
function Base() {}
Base.prototype = { emit: function () {} };
"#,
    );
}

#[test]
fn knows_objects_that_grow_by_assignment() {
    check(
        r#"
//- app.js
var app = (exports = module.exports = {});
app.start = function () { this.listen(); }; //> app.start -> app.listen
app.listen = function () {};
app[Symbol.dispose] = function () { this.listen(); }; //> - -> app.listen
//- util.js
exports.array = {};
exports.array.flatten = function () {};
//- chained.js
function make() {}
module.exports = exports = make;
//- main.js
require("./app").start(); //> - -> app.js:app.start
require("./util").array.flatten(); //> - -> util.js:array.flatten
const build = require("./chained");
build(); //> - -> chained.js:make
"#,
    );
}

#[test]
fn takes_fields_from_assignments_to_this() {
    check(
        r#"
//- job.js
class Log { write() {} }
module.exports = class Job {
    constructor() {
        this.log = new Log(); //> Job.constructor -> Log
        this.run = this.run.bind(this); //> Job.constructor &> Job.run
    }
    run() { this.log.write(); } //> Job.run -> Log.write
};
//- main.js
const Job = require("./job");
new Job().run(); //> - -> job.js:Job; - -> job.js:Job.run
"#,
    );
}

#[test]
fn prefers_an_assigned_static_to_an_inherited_one() {
    check(
        r#"
//- a.js
class Base {}
Base.Part = class {};
class Child extends Base {} //> Child &> Base
Child.Part = class {};
new Child.Part(); //> - -> Child.Part
const own = module.exports;
own.run = () => {};
require("./a").run(); //> - -> own.run
"#,
    );
}

#[test]
fn follows_a_pattern_on_a_required_module() {
    check(
        r#"
//- main.js
const errors = require("./errors");
const { Fault } = errors;
new Fault(); //> - -> errors.js:Fault
require("./compiled").run(); //> - -> compiled.js:run
//- errors.js
class Fault {}
module.exports = { Fault }; //> - &> Fault
//- compiled.js
exports.stop = exports.start = void 0;
exports.run = void 0;
function run() {}
exports.run = run;
"#,
    );
}
