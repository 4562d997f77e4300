import { withSlashes } from './paths.js'

/** For an error that users see. Our frames tell them nothing, and Vitest would read a large bundle for each. */
export function withoutOwnFrames(error: Error): Error {
  // A test's own `Error.prepareStackTrace` can make a stack of anything.
  if (typeof error.stack !== 'string') return error
  // All bundles share a folder. A frame names it by a URL in an ES module, and by a path in CommonJS.
  const inUrl = import.meta.url.replace(/^file:\/+|[^/]*$/g, '')
  const inPath = decodeURIComponent(inUrl)
  const isOwn = (line: string) => /^\s+at /.test(line) && (line.includes(inUrl) || withSlashes(line).includes(inPath))
  const lines = error.stack.split('\n')
  error.stack = lines.filter((line) => !isOwn(line)).join('\n')
  return error
}
