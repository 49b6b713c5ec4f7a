use super::TestOutcome::{ExpectedFailure, Failed, Passed, Skipped};
use super::*;

#[track_caller]
fn assert_reads(report: &str, expected: &[(&str, &str, TestOutcome, &str)]) {
    let cases = read(report);
    let cases = cases.iter().map(|it| (it.suite.as_str(), it.name.as_str(), it.outcome, it.message.trim()));
    assert_eq!(Vec::from_iter(cases), expected);
}

#[test]
fn junit_is_read_as_its_writers_vary_it() {
    let report = r#"<?xml version="1.0"?><testsuites><testsuite name="outer"><testsuite name="inner">
        <testcase name="a &lt; b"><flakyFailure message="once"/><system-out>noise</system-out></testcase></testsuite>
        <testcase classname="m.C" name="b"><failure message="1 &gt; 2">at <![CDATA[<here>]]> &amp; there</failure></testcase>
        <testcase classname="" name="c"><error message="gone">it is gone</error><skipped/></testcase>
        <testcase classname="m" name="d"><skipped type="pytest.xfail"/></testcase></testsuite></testsuites>
        <?xml version="1.0"?><testsuite name="second"><testcase name="e" status="notrun"/><testcase name="cut"><fail"#;
    assert_reads(
        report,
        &[
            ("inner", "a < b", Passed, ""),
            ("m.C", "b", Failed, "1 > 2\nat <here> & there"),
            ("outer", "c", Failed, "it is gone"),
            ("m", "d", ExpectedFailure, ""),
            ("second", "e", Skipped, ""),
        ],
    );
}

#[test]
fn a_go_package_that_does_not_build_is_one_case_and_a_crash_is_a_failure() {
    let report = r#"{"ImportPath":"m/a [m/a.test]","Action":"build-output","Output":"undefined: F\n"}
        {"Action":"fail","Package":"m/a"}
        not JSON
        {"Action":"run","Package":"m/b","Test":"TestCrash"}
        {"Action":"output","Package":"m/b","Test":"TestCrash","Output":"=== RUN   TestCrash\n"}
        {"Action":"output","Package":"m/b","Test":"TestCrash","Output":"panic\n"}
        {"Action":"pass","Package":"m/c","Test":"TestA/sub"}
        {"Action":"skip","Package":"m/c","Test":"TestB"}
        {"Action":"pass","Package":"m/c"}"#;
    assert_reads(
        report,
        &[
            ("m/a", "(package)", Failed, "undefined: F"),
            ("m/b", "TestCrash", Failed, "panic"),
            ("m/c", "TestA/sub", Passed, ""),
            ("m/c", "TestB", Skipped, ""),
        ],
    );
}

#[test]
fn cargo_s_tests_are_named_by_their_target_and_printed_lines_are_no_results() {
    let report = "   Compiling a\n     Running unittests src/lib.rs (target/debug/deps/a_b-12ef)\n\
        test t::one ... FAILED\ntest t::two - should panic ... ok\n\nfailures:\n\n\
        ---- t::one stdout ----\ntest fake ... ok\n\nfailures:\n    t::one\n\ntest result: FAILED.\n     \
        Running tests/it.rs (target/debug/deps/it-34ab)\ntest t::one ... ignored, slow\n   \
        Doc-tests a\ntest src/lib.rs - f (line 3) ... ok\n";
    assert_reads(
        report,
        &[
            ("a_b:src/lib.rs", "t::one", Failed, "test fake ... ok"),
            ("a_b:src/lib.rs", "t::two", Passed, ""),
            ("it:tests/it.rs", "t::one", Skipped, ""),
        ],
    );
    assert_reads("error[E0425]: cannot find function", &[]);
}

#[test]
fn a_trx_result_is_named_by_its_class_and_framework_whatever_ran_it() {
    let result = |id, name, outcome| format!(r#"<UnitTestResult testId="{id}" testName="{name}" outcome="{outcome}">"#);
    let end = "</UnitTestResult>";
    let failure = "<Output><StdOut>noise</StdOut><ErrorInfo><Message>1 &lt; 7</Message><StackTrace>at A</StackTrace>\
                   </ErrorInfo></Output>";
    let results = [
        [&result(1, "Shop.T.Is(a: &quot;b&quot;)", "Failed"), failure, end].concat(),
        [&result(2, "Later", "NotExecuted"), end].concat(),
        [&result(2, "Rows", "Passed"), "<InnerResults>", &result(2, "Rows (1)", "Passed"), end, "</InnerResults>", end]
            .concat(),
        [&result(2, "Slow", "Timeout"), end].concat(),
    ];
    let report = format!(
        r#"<?xml version="1.0"?><TestRun><Results>{}</Results><TestDefinitions>
        <UnitTest id="1"><Execution id="9"/><TestMethod codeBase="/tree/T/bin/Debug/net8.0/T.dll" className="Shop.T"/></UnitTest>
        <UnitTest id="2"><TestMethod codeBase="/out/T.dll" className="Shop.U, T, Version=1"/></UnitTest></TestDefinitions></TestRun>"#,
        results.concat()
    );
    assert_reads(
        &report,
        &[
            ("Shop.T", "Is(a: \"b\")[net8.0]", Failed, "1 < 7\nat A"),
            ("Shop.U", "Later", Skipped, ""),
            ("Shop.U", "Rows", Passed, ""),
            ("Shop.U", "Rows (1)", Passed, ""),
            ("Shop.U", "Slow", Failed, ""),
        ],
    );
}

#[test]
fn a_patch_can_neither_steer_a_build_nor_bring_its_own_reports() {
    let steering = "core/pom.xml .mvn/jvm.config a/target/surefire-reports/TEST-A.xml a/build/test-results/test/A.xml \
        src/main/resources/META-INF/services/org.junit.jupiter.api.extension.Extension build-logic/src/A.kt gradlew \
        Directory.Build.rsp NuGet.Config Shop/obj/project.assets.json Shop/bin/Debug/net8.0/Shop.dll xunit.runner.json";
    steering.split(' ').for_each(|path| assert!(is_configuration(path), "{path}"));
    let source = ["src/main/java/aop/target/A.java", "src/main/java/org/gradle/build/A.java", "src/bin/a.rs"];
    source.iter().for_each(|path| assert!(!is_configuration(path), "{path}"));
    assert!(is_module("tests/Shop.Tests/Shop.Tests.csproj") && !is_module("src/test/resources/pom.xml"));
}

#[test]
fn a_node_id_of_pytest_has_its_junit_name() {
    assert_eq!(junit_name("a/test_b.py::C::test_d[x/y.py::z]").unwrap(), "a.test_b.C::test_d[x/y.py::z]");
    assert_eq!(junit_name("TestGo"), None);
}

#[test]
fn set_up_follows_the_project_s_lock_files() {
    let vitest = ("package.json", r#"{"devDependencies": {"jest": "1", "vitest": "1"}}"#);
    let jest = ("package.json", r#"{"scripts": {"test": "jest"}, "devDependencies": {"vitest": "1"}}"#);
    let test = ("test_a.py", "");
    let projects: [(&[_], _, _); _] = [
        (&[vitest, ("pnpm-lock.yaml", "lockfileVersion: '6.0'")], "install --frozen-lockfile", "vitest"),
        (&[jest, ("package-lock.json", "")], "npm ci", "jest"),
        (&[jest, ("yarn.lock", ""), test], "yarn@1 install", "jest"),
        (&[test, ("uv.lock", "")], "uv sync", "pytest"),
        (
            &[test, ("setup.py", "extras_require={'testing': []}"), ("requirements-dev.txt", "")],
            "-r requirements-dev.txt -e '.[testing]'",
            "pytest",
        ),
        (&[("go.mod", ""), test], "go mod download", "go"),
        (&[("pom.xml", ""), test], "mvn -B", "mvn -B -q --offline"),
        (&[("settings.gradle.kts", ""), ("gradlew", ""), test], "bash ./gradlew", "bash ./gradlew"),
        (&[("Shop.slnx", ""), test], "dotnet restore .", "dotnet test . --no-restore --logger trx"),
        (&[("Shop.sln", ""), ("Shop.Tools.sln", "")], "dotnet restore ./Shop.sln", "dotnet test ./Shop.sln"),
        (
            &[("Shop.sln", ""), ("global.json", r#"{"test": {"runner": "Microsoft.Testing.Platform"}}"#)],
            "dotnet restore .",
            "dotnet test --solution . --no-restore --report-trx",
        ),
        (
            &[("A.csproj", "Microsoft.NET.Test.Sdk"), ("B.csproj", ""), ("A.cs", "")],
            "./A.csproj",
            "dotnet test ./A.csproj --",
        ),
    ];
    for (files, setup, runner) in projects {
        let tree = tempfile::tempdir().unwrap();
        files.iter().for_each(|(path, text)| std::fs::write(tree.path().join(path), text).unwrap());
        let proposal = propose(tree.path(), None).unwrap();
        assert!(proposal.setup.unwrap().contains(setup) && proposal.test.starts_with(runner), "{files:?}");
        assert!(propose(tree.path(), Some("make check")).is_none());
    }
}
