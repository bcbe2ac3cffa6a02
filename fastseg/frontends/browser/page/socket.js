const RECONNECT_MS = 500;
const LENGTH_BYTES = 4;

/** A WebSocket that comes back by itself. What is sent meanwhile is dropped, for the link to send again. */
export class Socket {
  constructor(address, handlers) {
    Object.assign(this, { address, handlers });
    this.connect();
  }

  connect() {
    const { opened, closed, received } = this.handlers;
    this.socket = Object.assign(new WebSocket(this.address), { binaryType: "arraybuffer", onopen: opened });
    this.socket.onmessage = ({ data }) => received(...unpack(data));
    this.socket.onclose = () => {
      closed();
      setTimeout(() => this.connect(), RECONNECT_MS);
    };
  }

  send(message) {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }
}

function unpack(data) {
  let end = LENGTH_BYTES;
  const take = (size) => new Uint8Array(data, (end += size) - size, size);
  const message = JSON.parse(new TextDecoder().decode(take(new DataView(data).getUint32(0, true))));
  return [message, message.sizes.map(take)];
}
