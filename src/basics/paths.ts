import { relative } from 'node:path'

export const withSlashes = (path: string): string => path.replaceAll('\\', '/')

/** A path as evidence and messages give it: from `root`, and the same on every system. */
export const pathFrom = (root: string, path: string): string => withSlashes(relative(root, path))
