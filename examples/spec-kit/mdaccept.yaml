include:
  - specs/**/spec.md
  - specs/steps.md
