import type { Observer } from '../../meter/observer.js'
import { type Delivery, ResponseWatch } from './response-watch.js'

/** The prototype that observed responses get, and the key under which each holds its watch. */
interface Layer {
  prototype: object
  key: symbol
}

/** By the prototype that a response had. One that passes two wrappers of ours gets two layers. */
const layers = new WeakMap<object, Layer>()

/**
 * Shows `observer` the response, and its body as the caller reads it. The caller keeps the very response that `fetch`
 * gave: a clone would keep an abandoned stream running, and with it the vendor's bill.
 */
export function observe(response: Response, observer: Observer, delivery: Delivery & { mocked: boolean }): void {
  const { status, headers } = response
  const native: Response = Object.getPrototypeOf(response)
  const watch = new ResponseWatch(response, native, observer, delivery)
  const header = (name: string) => headers.get(name) ?? undefined
  const wanted = observer.respond({ status, header, mocked: delivery.mocked, isBeingRead: () => watch.isBeingRead })
  if (status === 204 || status === 205) watch.end('complete')
  // `onEnd` unlinks the caller's signal from ours, so even a body that the meter does not want is followed to its end.
  else if (wanted || delivery.onEnd) {
    const { prototype, key } = layers.get(native) ?? createLayer(native)
    Object.defineProperty(response, key, { value: watch })
    Object.setPrototypeOf(response, prototype)
    watch.start()
  }
}

function createLayer(native: Response): Layer {
  const key = Symbol('quickstarted.watch')
  type Observed = Response & { [key]: ResponseWatch }
  const members: PropertyDescriptorMap = {}
  const method = (name: string, value: (this: Observed) => unknown) => {
    if (name in native) members[name] = { configurable: true, writable: true, value }
  }
  for (const name of ['arrayBuffer', 'blob', 'bytes', 'formData', 'text', 'json'] as const) {
    method(name, function () {
      return this[key].read(name)
    })
  }
  method('clone', function () {
    const relay = this[key].relay()
    return relay ? disguise(relay.clone(), this) : native.clone.call(this)
  })
  members.body = {
    configurable: true,
    get(this: Observed) {
      return this[key].relay()?.body ?? Reflect.get(native, 'body', this)
    },
  }
  members.bodyUsed = {
    configurable: true,
    get(this: Observed) {
      return this[key].relayed?.bodyUsed ?? Reflect.get(native, 'bodyUsed', this)
    },
  }
  const layer = { prototype: Object.create(native, members), key }
  layers.set(native, layer)
  return layer
}

/** A clone of the relayed response would lack the `url` and the like, which `new Response` cannot set. */
function disguise(copy: Response, original: Response): Response {
  const { clone } = copy
  const carried = (['url', 'redirected', 'type', 'headers'] as const).map((name) => [name, { value: original[name] }])
  return Object.defineProperties(copy, {
    ...Object.fromEntries(carried),
    clone: { value: () => disguise(clone.call(copy), original) },
  })
}
