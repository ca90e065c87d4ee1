# shellcheck shell=bash
# Drives headless Chromium over WebDriver. $CHROMIUM and $CHROMEDRIVER name the programs, if they
# are not those on the PATH.

# webdriver METHOD PATH [BODY]: prints the answer's value, and fails if that is an error.
webdriver() {
    curl --silent --show-error --noproxy '*' --request "$1" ${3:+--data-binary "$3"} "$session$2" |
        jq -c '.value | if type == "object" and has("error") then error(.message) else . end'
}

# The browser is the driver's child, and would outlive its being killed.
close_browser() {
    webdriver DELETE '' >/dev/null 2>&1 || true
    end_own_jobs
}

# What it downloads lands in ./Downloads.
open_browser() {
    has "${CHROMIUM:-chromium}" "${CHROMEDRIVER:-chromedriver}"
    HOME=$PWD XDG_CONFIG_HOME=$PWD TMPDIR=$PWD "${CHROMEDRIVER:-chromedriver}" --port=0 >driver.log 2>&1 &
    eventually grep -q 'successfully on port' driver.log
    session=http://127.0.0.1:$(sed -n 's/.*successfully on port \([0-9]*\).*/\1/p' driver.log)/session
    local flags=(--headless --disable-gpu --disable-quic --disable-dev-shm-usage --no-first-run
        --disable-background-networking --disable-component-update --disable-sync --no-proxy-server
        '--window-size=1280,860')
    # Its sandbox cannot start as root, or in a chroot or most containers. It sees only our pages.
    flags+=(--no-sandbox)
    local wanted
    wanted=$(jq -cn --arg binary "$(command -v "${CHROMIUM:-chromium}")" --arg flags "${flags[*]}" '{capabilities: {alwaysMatch: {
            "goog:chromeOptions": {$binary, args: $flags | split(" ")},
            "goog:loggingPrefs": {browser: "ALL"}, timeouts: {script: 120000}}}}')
    session+=/$(webdriver POST '' "$wanted" | jq -r .sessionId)
    trap close_browser EXIT
}

visit() {
    webdriver POST /url "$(jq -cn --arg url "$1" '{$url}')" >/dev/null
}

# page_value EXPRESSION: waits until that JavaScript is truthy, and prints it. It may use
# find(SELECTOR, TEXT), the first such element that holds the text.
page_value() {
    local script="
        const find = (selector, text = '') =>
            [...document.querySelectorAll(selector)].find((it) => it.textContent.includes(text));
        for (const limit = Date.now() + 60000; Date.now() < limit;) {
            const value = $1;
            if (value) return value;
            await new Promise((resolve) => setTimeout(resolve, 20));
        }
        throw new Error('it stayed false, on a page that says: ' + document.body.innerText);"
    webdriver POST /execute/sync "$(jq -cn --arg script "return (async () => {$script})()" '{$script, args: []}')" ||
        fail "gave up waiting for: $1"
}

# element SELECTOR [TEXT]: waits for it, and prints its id.
element() {
    page_value "find($(jq -n --arg it "$1" '$it'), $(jq -n --arg it "${2-}" '$it'))" | jq -re '.[]'
}

sees() {
    element "$@" >/dev/null
}

click() {
    webdriver POST "/element/$(element "$@")/click" '{}' >/dev/null
}

# type_into SELECTOR TEXT: {Enter}, {Tab}, {Up}, {Home} and {End} are those keys.
type_into() {
    local keys
    keys=$(jq -cn --arg text "$2" '{text: $text | gsub("{(?<key>[A-Za-z]+)}";
        {Enter: "\ue007", Tab: "\ue004", Up: "\ue013", Home: "\ue011", End: "\ue010"}[.key])}')
    webdriver POST "/element/$(element "$1")/value" "$keys" >/dev/null
}

# Prints the errors that pages have logged since the last call: scripts' and the policy's.
page_errors() {
    webdriver POST /se/log '{"type": "browser"}' |
        jq -r '.[] | select(.level == "SEVERE" and .source != "network") | .message'
}
