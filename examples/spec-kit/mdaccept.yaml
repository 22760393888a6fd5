include:
  - specs/**/spec.md
