import { createContext } from 'preact'
import { useContext, useLayoutEffect, useState } from 'preact/hooks'

// All that a reader has chosen or opened is in the address after the #, so that it survives a reload, Back and a link.

/** An empty value removes its key. */
export type AddressSettings = Record<string, string>

/** The key that names the element to scroll to. */
const PLACE = 'at'

function parsed(): URLSearchParams {
  const text = location.hash.slice(1)
  return new URLSearchParams(text.includes('=') || text === '' ? text : { [PLACE]: text })
}

let current = parsed()
const listeners = new Set<() => void>()

function moveTo(next: URLSearchParams): void {
  current = next
  for (const listener of listeners) listener()
}

function changed(settings: AddressSettings): URLSearchParams {
  const next = new URLSearchParams(current)
  for (const [key, value] of Object.entries(settings)) {
    if (value === '') next.delete(key)
    else next.set(key, value)
  }
  return next
}

export const addressWith = (settings: AddressSettings): string => `#${changed(settings)}`

/** Small steps, such as a typed letter, `replace` the last one, so that Back undoes them together. */
export function change(settings: AddressSettings, replace = false): void {
  moveTo(changed(settings))
  history[replace ? 'replaceState' : 'pushState']('visited', '', `#${current}`)
}

/** Once what the address opens has been drawn. */
export function scrollToPlace({ focus = false } = {}): void {
  requestAnimationFrame(() => {
    const place = document.getElementById(current.get(PLACE) ?? '')
    place?.scrollIntoView()
    if (!place || !focus) return
    place.tabIndex = -1
    place.focus({ preventScroll: true })
  })
}

export function followAddress(): void {
  scrollToPlace()
  addEventListener('hashchange', () => {
    moveTo(parsed())
    // On Back the browser restores the scroll position itself.
    if (history.state === null) scrollToPlace()
  })
}

/** Draws its component again whenever `read` gives another text. */
export function useAddress(read: () => string): string {
  const [, redraw] = useState({})
  const value = read()
  useLayoutEffect(() => {
    const listener = () => read() === value || redraw({})
    listeners.add(listener)
    return () => void listeners.delete(listener)
  })
  return value
}

/** What the keys of a panel's settings start with. */
export const Scope = createContext('')

export const useKey = (name: string): string => useContext(Scope) + name

/** Settings of the enclosing panel, each empty until it is set, and `change` for that panel's keys and places. */
export function useSettings<Name extends string>(...names: Name[]): [Record<Name, string>, typeof change] {
  const scope = useContext(Scope)
  const read = () => Object.fromEntries(names.map((name) => [name, current.get(scope + name) ?? '']))
  useAddress(() => JSON.stringify(read()))
  const scoped = ([key, value]: [string, string]) =>
    key === PLACE ? [key, value && scope + value] : [scope + key, value]
  return [
    read() as Record<Name, string>,
    (settings, replace) => change(Object.fromEntries(Object.entries(settings).map(scoped)), replace),
  ]
}

/** Whether a panel is open, and the id for its element. A link leads to the panel that was opened last. */
export function useOpen(name: string, atFirst = false): { id: string; open: boolean; toggle(): void } {
  const id = useKey(name)
  const state = useAddress(() => current.get(id) ?? '')
  const open = state === '' ? atFirst : state === 'open'
  const opposite = open ? 'closed' : 'open'
  return { id, open, toggle: () => change({ [id]: open === atFirst ? opposite : '', [PLACE]: open ? '' : id }) }
}
