import type { TestModule } from 'vitest/node'
import type { PlannedSuite } from '../../analysis/plan/suite.js'
import { pathFrom } from '../../basics/paths.js'
import type { ExecutionIdentity, FileIdentity } from '../../domain/identity.js'
import { recordedExecutions } from '../../replay/inventory.js'
import { testTaskOf } from '../internals.js'
import { identityOf, idOf } from '../worker/test-names.js'
import { declaredOptions } from '../worker/test-options.js'

const testsToRun = (module: TestModule) =>
  [...module.children.allTests()].filter((test) => test.result().state !== 'skipped').map(testTaskOf)

export function traitsIn(modules: readonly TestModule[], root: string): PlannedSuite['traits'] {
  const experiments = modules.flatMap(testsToRun).flatMap((task) => {
    const { traits } = declaredOptions(task)
    return traits ? [[idOf(task, root), traits] as const] : []
  })
  return new Map(experiments)
}

export function recordedIn(modules: readonly TestModule[], root: string): PlannedSuite['isRecorded'] {
  const owners = new Map<string, FileIdentity & Pick<ExecutionIdentity, 'test'>>()
  for (const module of modules) {
    const file = { file: module.moduleId, project: module.project.name, projectRoot: module.project.config.root }
    owners.set(pathFrom(root, module.moduleId), { ...file, test: null })
    for (const task of testsToRun(module)) owners.set(idOf(task, root), { ...file, test: identityOf(task) })
  }
  const read = new Map<string, ReturnType<typeof recordedExecutions>>()
  return (id, { side, case: name }, repetition, ofSuite) => {
    const owner = owners.get(id)
    if (!owner) return false
    const key = JSON.stringify([id, name])
    const isRecorded = read.get(key) ?? recordedExecutions({ ...owner, case: name })
    read.set(key, isRecorded)
    return isRecorded({ side, repetition }, ofSuite)
  }
}
