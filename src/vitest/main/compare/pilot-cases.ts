import { groupBy } from '../../../basics/groups.js'
import { fileOfId } from '../../../domain/raw.js'

/** Files differ more than the tests of one file. So each gives a case, the largest first, and further ones by its size. */
export function spreadOverFiles(cases: readonly string[], size: number): string[] {
  const ranked = [...groupBy(cases, fileOfId).values()].flatMap((own) =>
    own.map((name, taken) => ({ name, shareTaken: taken / own.length, inFile: own.length })),
  )
  ranked.sort((a, b) => a.shareTaken - b.shareTaken || b.inFile - a.inFile)
  return ranked.slice(0, size).map(({ name }) => name)
}
