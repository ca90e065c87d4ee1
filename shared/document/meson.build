document = declare_dependency(
  link_with: static_library(
    'document',
    files('document.c', 'encoding.c', 'faults.c', 'json.c', 'sources.c', 'values.c'),
    dependencies: [base, cjson, cc.find_library('m', required: false)],
  ),
  dependencies: base,
)
