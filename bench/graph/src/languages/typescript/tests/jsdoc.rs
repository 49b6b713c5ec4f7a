use super::check;

#[test]
fn reads_types_from_comments() {
    check(
        r#"
//- a.js
/** @typedef {import("./store")} Store */
/** @import { Options } from "./store" */
const Legacy = require("./legacy");
class Job {
    /**
     * @param {Map<string, Store[]> | undefined} stores by name
     * @param {Options=} [options]
     * @param {?Legacy} legacy
     */
    run(stores, options, legacy, other) {
        stores.get("a")[0].save(); //> Job.run -> store.js:Store.save
        options.store.save(); //> Job.run -> store.js:Store.save
        options.done(); //> Job.run -> store.js:Options.done
        legacy.save(); //> Job.run -> legacy.js:Legacy.save
        /** @type {Store} */ (other).save(); //> Job.run -> store.js:Store.save
        /** @type {{ old: Legacy }} */
        this.kept = other;
        this.find().then((found) => found.save()); //> Job.run -> Job.find; Job.run -> store.js:Store.save
    }
    /** @returns {Promise<Store>} */
    find() { this.kept.old.save(); } //> Job.find -> legacy.js:Legacy.save
}
//- store.js
/**
 * @typedef {Object} Options
 * @property {Store} store
 * @property {() => void} done
 */
class Store { save() {} }
module.exports = Store;
//- legacy.js
function Legacy() {}
Legacy.prototype.save = function () {};
module.exports = Legacy;
"#,
    );
}

#[test]
fn does_not_trust_a_name_that_is_not_in_scope() {
    check(
        r#"
//- a.js
class Store { save() {} }
/** @param {Elsewhere} store @returns {Elsewhere} */
function f(store) {
    store.save(); //> f -> ?save
    return new Store(); //> f -> Store
}
f().save(); //> - -> f; - -> Store.save
"#,
    );
}

#[test]
fn reads_templates_callbacks_and_fields_of_parameters() {
    check(
        r#"
//- a.js
class Store { save() {} }
/**
 * @template T
 * @extends {Set<T>}
 */
class Sorted extends Set {}
/**
 * @callback Visit
 * @param {Store} store
 */
/**
 * @param {object} options
 * @param {Sorted<Store>} options.stores
 * @param {Visit} visit
 * @param {function(Store): Store} change
 */
function each({ stores }, visit, change) {
    for (const store of stores) store.save(); //> each -> Store.save
    change().save(); //> each -> Store.save
}
each({}, (store) => store.save()); //> - -> each; - -> Store.save
"#,
    );
}

#[test]
fn resolves_to_the_declared_type_and_suggests_what_is_assigned() {
    check(
        r#"
//- a.js
/** @type {import("./types").Tools} */
const tools = {};
tools.check = function () {};
tools.check(); //> - -> types.d.ts:Tools.check; - ~> tools.check
//- types.d.ts
export interface Tools { check(): void }
"#,
    );
}
