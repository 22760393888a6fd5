# Copy to .gitlab-ci.yml. Under GitLab the JUnit report names each case's file.
acceptance:
  image: rust:1
  variables:
    MDACCEPT_JUNIT: $CI_PROJECT_DIR/reports/junit.xml
    MDACCEPT_HTML: $CI_PROJECT_DIR/reports/acceptance.html
  script:
    - cargo test --no-fail-fast
  artifacts:
    when: always
    paths: [reports/]
    reports:
      junit: reports/junit.xml
