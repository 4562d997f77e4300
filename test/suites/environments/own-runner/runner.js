import { TestRunner } from 'vitest'

export default class extends TestRunner {
  extendTaskContext(context) {
    return Object.assign(super.extendTaskContext(context), { mine: 7 })
  }
}
