# All look at the whole project, since a tool's schema can depend on any module.
- id: toollint
  name: toollint validate
  description: Give the wheel build's verdict on the project's agent tools.
  entry: toollint validate
  language: python
  pass_filenames: false
  always_run: true # A commit that only deletes a module can break a tool too.
- id: toollint-check
  name: toollint check
  description: Lint the agent tools of a project that builds no wheel, or of the SOURCEs in `args`.
  entry: toollint check
  args: ["."] # With none, it would read _build/tools.json.
  language: python
  pass_filenames: false
  always_run: true
- id: toollint-capture
  name: toollint capture
  description: Run the project's own code, and bring toollint-capture.json up to date.
  entry: toollint capture
  language: python
  pass_filenames: false
  always_run: true
