import { namesAt } from './old-rules/fields.js'
import type { Place } from './places.js'
import { secrecyOf } from './rules/secret-names.js'

// What a value's place in a body says of it.

/** Fields that give a call its shape. A variable such as MODEL_KEY, or a password such as "assistant", leaves them alone. */
const STRUCTURE = /^(?:model|modelVersion|type|role|object|(?:finish|stop)_?reason)$/i

export const isStructure = (place: Place): boolean => STRUCTURE.test(place.at(-1) ?? '')

export const secrecyAt = (place: Place): ReturnType<typeof secrecyOf> => secrecyOf(...namesAt(place))
