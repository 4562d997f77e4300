import { AsyncLocalStorage } from 'node:async_hooks'
import type { CaptureOptions } from '../../sources/capture.js'
import type { Scope } from '../../sources/host.js'
import { Sources } from '../../sources/install.js'
import { installedRuntime, Runtime } from './runtime.js'

/** The runtime for Node, with every source captured. */
export function startRuntime(options: CaptureOptions = { processName: 'test worker' }): Runtime {
  const installed = installedRuntime()
  if (installed) return installed
  const runtime = new Runtime(new AsyncLocalStorage<Scope | undefined>())
  runtime.sources = new Sources(runtime, options)
  return runtime
}
