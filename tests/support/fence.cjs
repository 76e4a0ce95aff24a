// Loaded into a gateway that has no switch for fetching prices: it may connect only to the test's own ports.
const net = require("node:net");

const ports = process.env.FENCE_PORTS.split(",");
const connect = net.Socket.prototype.connect;

net.Socket.prototype.connect = function (...given) {
  const [first, second] = given.flat();
  const { host, port } = typeof first === "object" ? first : { host: second, port: first };
  if (host === "127.0.0.1" && ports.includes(String(port))) return connect.apply(this, given);
  this.connecting = true;
  process.nextTick(() => this.destroy(new Error(`fenced off: ${host}:${port}`)));
  return this;
};
