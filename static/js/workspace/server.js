// Calls the workspace's addresses, which explain a refusal in their answer.
import { request } from "../requests.js";

const EXPLAINED_STATUSES = [400, 403, 404, 409, 413, 422];

/** Return the server's JSON, which has `error` if it refuses. With a `body`, the request is a POST. */
export async function callServer(url, { body, quiet } = {}) {
  const method = body === undefined ? "GET" : "POST";
  const response = await request(url, { method, body, quiet, accept: EXPLAINED_STATUSES });
  return response.json().catch(() => ({ error: `HTTP ${response.status}` }));
}
