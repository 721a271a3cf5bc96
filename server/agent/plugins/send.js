import { spawn } from "node:child_process";

/** @type {Promise<void>} */
let queue = Promise.resolve();

/**
 * Tells miao of an event. Events go one at a time, so that they keep their order, and the agent waits for none.
 * @param {string} event
 * @param {object} payload
 * @returns {void}
 */
function send(event, payload) {
  const server = process.env.CAPTAIN_MIAO_SERVER;
  if (!server) return;
  const text = JSON.stringify({ ...payload, event });
  queue = queue
    .then(() => new Promise((done) => {
      const hook = spawn(server, ["hook", "AGENT_ID"], { stdio: ["pipe", "ignore", "ignore"] });
      hook.on("error", () => done()).on("close", () => done());
      hook.stdin.on("error", () => {}).end(text);
    }))
    .catch(() => {});
}
