"""A user's tests, which `.ci/wheel` runs under old versions of pytest that load our plugin."""

from jhf_ref import oracle

pytest_plugins = ["pytester"]


@oracle.parametrize_with_cases("nadaraya_watson")
def test_a_sound_solver_passes(check):
    check(lambda W, labeled, y: W[:, labeled] @ y / W[:, labeled].sum(axis=1))


def test_a_suite_that_does_not_use_the_oracle_runs(pytester):
    pytester.makepyfile("def test_sum(): assert 1 + 1 == 2")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_the_plugin_fails_a_test_that_grades_nothing(pytester):
    pytester.makepyfile("""
        from jhf_ref import oracle

        @oracle.parametrize_with_cases("P")
        def test_forgetful(check):
            pass
    """)
    run = pytester.runpytest_subprocess("-x")
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines(["*did not call check(solver)*", "*test_forgetful: no case passed*"])
