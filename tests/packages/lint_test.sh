#!/usr/bin/env bash
# The linters of C# and TypeScript, which tools/lint leaves out since they need those toolchains.
# .NET's analysers have run already, in the build of the package.
# shellcheck source=tests/packages/common.sh
source "$LOCKSTEP_SOURCE/tests/packages/common.sh"

test_the_csharp_is_formatted() {
    cd "$LOCKSTEP_SOURCE"
    dotnet format whitespace client-sim/csharp --folder --verify-no-changes --exclude Lockstep.cs
    dotnet format whitespace tests/packages/csharp --folder --verify-no-changes
}

test_the_typescript_is_formatted_and_passes_eslint() {
    cd "$js"
    prettier --check --log-level warn .
    eslint .
}

test_the_lock_file_names_no_registry() {
    ! grep '"resolved"' "$js/package-lock.json"
}

run_tests "$@"
