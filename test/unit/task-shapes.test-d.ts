import type { File, Test, VitestRunner } from '@vitest/runner'
import { expectTypeOf, type RunnerTestCase, type RunnerTestFile, type VitestTestRunner } from 'vitest'

// The parts of Vitest 4's tasks that the runner relies on, which the installed Vitest must have too.
type TestFields = 'id' | 'name' | 'fullTestName' | 'timeout' | 'repeats' | 'fails' | 'mode'
type FileFields = 'id' | 'filepath' | 'projectName'
type Hooks = 'onCollectStart' | 'onBeforeTryTask' | 'onAfterRetryTask' | 'onAfterRunTask' | 'runTask' | 'injectValue'

expectTypeOf<Pick<RunnerTestCase, TestFields>>().toEqualTypeOf<Pick<Test, TestFields>>()
expectTypeOf<Pick<RunnerTestFile, FileFields>>().toEqualTypeOf<Pick<File, FileFields>>()
expectTypeOf<Hooks>().toExtend<keyof VitestRunner & keyof VitestTestRunner>()
