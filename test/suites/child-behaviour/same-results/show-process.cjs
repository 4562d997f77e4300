console.log(JSON.stringify([process.env, process.execArgv, globalThis.own, Object.keys(process).length, fetch.name]))
