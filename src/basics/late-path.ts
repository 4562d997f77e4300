// The build puts this in place of node:path in the CommonJS bundles. They would look up each function as they call it,
// and so meet a test's spies.
export const { basename, delimiter, dirname, isAbsolute, join, relative, resolve, sep } =
  process.getBuiltinModule('node:path')
