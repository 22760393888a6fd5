# The commands behind stock criteria and `mdaccept commands`.
#
# An alternative proves as much as the primary. A fallback proves less, so it never gives a pass.
# {{TEST_NAME}} is dropped or left empty when no name is given, and {{FILE_PATH}} is then the root.
# {{XCODE_TEST}}, {{GRADLE_TASK}} and {{TEST_PATTERN}} follow from {{TEST_NAME}}.
version: 1

platform_detection:
  file_patterns:
    rust: [Cargo.toml]
    flutter: [pubspec.yaml]
    react_native: [metro.config.js, metro.config.cjs, react-native.config.js]
    web_node: [package.json]
    python: [pyproject.toml, setup.py, setup.cfg, requirements.txt, Pipfile]
    go: [go.mod]
    ios: [Package.swift, "*.xcodeproj", "*.xcworkspace"]
    android: [build.gradle, build.gradle.kts, settings.gradle, settings.gradle.kts]

tool_detection:
  clippy: cargo clippy --version
  cargo-fmt: cargo fmt --version
  nextest: cargo nextest --version
  test script: npm pkg get scripts.test
  lint script: npm pkg get scripts.lint
  format:check script: npm pkg get scripts.format:check
  typecheck script: npm pkg get scripts.typecheck
  build script: npm pkg get scripts.build

rust:
  unit_tests:
    primary: { command: "cargo test {{TEST_NAME}} --workspace" }
    alternatives: [{ tool: nextest, command: "cargo nextest run {{TEST_NAME}} --workspace" }]
    fallback: &cargo-check { command: cargo check --workspace --all-targets }
  lint:
    primary: { tool: clippy, command: cargo clippy --workspace --all-targets -- -D warnings }
    fallback: *cargo-check
  format:
    primary: { tool: cargo-fmt, command: cargo fmt --all -- --check }
    fallback: *cargo-check
  type_check:
    primary: *cargo-check
    alternatives: [{ command: cargo build --workspace --all-targets }]
    fallback: { command: test -f Cargo.toml }
  build:
    primary: { command: cargo build --workspace }
    fallback: *cargo-check

web_node:
  unit_tests: &node-tests
    primary: { tool: test script, command: "npm test -- {{TEST_NAME}}" }
    alternatives:
      - { command: "npx --no-install vitest run -t {{TEST_NAME}}" }
      - { command: "npx --no-install jest -t {{TEST_NAME}}" }
      - { command: "node --test --test-name-pattern={{TEST_NAME}}" }
    fallback: &node-syntax
      command: find {{FILE_PATH}} -name node_modules -prune -o -name '*.js' -print0 | xargs -0 -n 1 node --check
  lint: &node-lint
    primary: { tool: lint script, command: npm run lint }
    alternatives:
      - { command: "npx --no-install eslint {{FILE_PATH}}" }
      - { command: "npx --no-install biome lint {{FILE_PATH}}" }
    fallback: *node-syntax
  format: &node-format
    primary: { tool: "format:check script", command: "npm run format:check" }
    alternatives:
      - { command: "npx --no-install prettier --check {{FILE_PATH}}" }
      - { command: "npx --no-install biome format {{FILE_PATH}}" }
    fallback: *node-syntax
  type_check: &node-types
    primary: { tool: typecheck script, command: npm run typecheck }
    alternatives: [{ command: npx --no-install tsc --noEmit }]
    fallback: *node-syntax
  build:
    primary: { tool: build script, command: npm run build }
    alternatives: [{ command: npx --no-install tsc --build }]
    fallback: *node-syntax

python:
  unit_tests:
    primary: { command: "python3 -m pytest -k {{TEST_NAME}}" }
    alternatives:
      - { command: "pytest -k {{TEST_NAME}}" }
      - { command: "python3 -m unittest discover -k {{TEST_NAME}}" }
    fallback: &python-syntax
      command: python3 -m compileall -q -x '/(\.|venv/|node_modules/)' {{FILE_PATH}}
  lint:
    primary: { command: "ruff check {{FILE_PATH}}" }
    alternatives: [{ command: "python3 -m flake8 {{FILE_PATH}}" }]
    fallback: *python-syntax
  format:
    primary: { command: "ruff format --check {{FILE_PATH}}" }
    alternatives: [{ command: "python3 -m black --check {{FILE_PATH}}" }]
    fallback: *python-syntax
  type_check:
    primary: { command: "python3 -m mypy {{FILE_PATH}}" }
    alternatives: [{ command: "pyright {{FILE_PATH}}" }]
    fallback: *python-syntax
  build:
    primary: *python-syntax
    fallback: { command: "test -e {{FILE_PATH}}" }

go:
  unit_tests:
    primary: { command: "go test ./... -run {{TEST_NAME}}" }
    fallback: &go-syntax { command: "gofmt -e {{FILE_PATH}} >/dev/null" }
  lint:
    primary: { command: golangci-lint run }
    alternatives: [{ command: staticcheck ./... }, { command: go vet ./... }]
    fallback: *go-syntax
  format:
    primary: { command: 'test -z "$(gofmt -l {{FILE_PATH}})"' }
    fallback: { command: go vet ./... }
  type_check:
    primary: { command: go vet ./... }
    fallback: *go-syntax
  build:
    primary: { command: go build ./... }
    fallback: *go-syntax

ios:
  unit_tests:
    primary:
      command: xcodebuild test -scheme {{SCHEME}} -destination {{DESTINATION}} -only-testing:{{XCODE_TEST}}
      expected_output: TEST SUCCEEDED
    alternatives: [{ command: "swift test --filter {{TEST_NAME}}" }]
    fallback: &swift-syntax
      command: find {{FILE_PATH}} -name '*.swift' -print0 | xargs -0 swiftc -parse
  lint:
    primary: { command: "swiftlint lint --strict {{FILE_PATH}}" }
    fallback: *swift-syntax
  format:
    primary: { command: "swiftformat --lint {{FILE_PATH}}" }
    alternatives: [{ command: "swift-format lint --strict --recursive {{FILE_PATH}}" }]
    fallback: *swift-syntax
  type_check: &swift-build
    primary:
      command: xcodebuild build -scheme {{SCHEME}} -destination {{DESTINATION}}
      expected_output: BUILD SUCCEEDED
    alternatives: [{ command: swift build }]
    fallback: *swift-syntax
  build: *swift-build

android:
  unit_tests:
    primary: { command: "./gradlew {{GRADLE_TASK}} --tests {{TEST_PATTERN}}" }
    alternatives: [{ command: "gradle {{GRADLE_TASK}} --tests {{TEST_PATTERN}}" }]
    fallback: &gradle-settings { command: test -f settings.gradle -o -f settings.gradle.kts }
  lint:
    primary: { command: ./gradlew lint }
    alternatives: [{ command: gradle lint }]
    fallback: *gradle-settings
  format:
    primary: { command: ktlint }
    fallback: *gradle-settings
  type_check:
    primary: { command: ./gradlew compileDebugSources }
    alternatives: [{ command: gradle compileDebugSources }]
    fallback: *gradle-settings
  build:
    primary: { command: ./gradlew assembleDebug }
    alternatives: [{ command: gradle assembleDebug }]
    fallback: *gradle-settings

flutter:
  unit_tests:
    primary: { command: "flutter test --name {{TEST_NAME}}" }
    alternatives: [{ command: "dart test --name {{TEST_NAME}}" }]
    fallback: &dart-analyze { command: dart analyze }
  lint: &flutter-analyze
    primary: { command: flutter analyze }
    alternatives: [{ command: dart analyze --fatal-infos }]
    fallback: &pubspec { command: test -f pubspec.yaml }
  format:
    primary: { command: "dart format --output=none --set-exit-if-changed {{FILE_PATH}}" }
    fallback: *pubspec
  type_check: *flutter-analyze
  build:
    primary: { command: flutter build bundle }
    fallback: *dart-analyze

react_native:
  unit_tests: *node-tests
  lint: *node-lint
  format: *node-format
  type_check: *node-types
  build:
    primary: { tool: build script, command: npm run build }
    alternatives:
      - { command: npx --no-install expo export }
      - { command: npx --no-install react-native bundle --platform android --entry-file index.js --bundle-output /dev/null }
    fallback: { command: npx --no-install tsc --noEmit }
