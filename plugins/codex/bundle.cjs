// Generated from plugins/codex/ by scripts/bundle. Do not edit. It holds the package ws:
// Copyright (c) 2011 Einar Otto Stangvik <einaros@gmail.com>
// Copyright (c) 2013 Arnout Kazemier and contributors
// Copyright (c) 2016 Luigi Pinca and contributors
//
// Permission is hereby granted, free of charge, to any person obtaining a copy of
// this software and associated documentation files (the "Software"), to deal in
// the Software without restriction, including without limitation the rights to
// use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of
// the Software, and to permit persons to whom the Software is furnished to do so,
// subject to the following conditions:
//
// The above copyright notice and this permission notice shall be included in all
// copies or substantial portions of the Software.
//
// THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
// IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS
// FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR
// COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER
// IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT OF OR IN
// CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.
"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __commonJS = (cb, mod) => function __require() {
  try {
    return mod || (0, cb[__getOwnPropNames(cb)[0]])((mod = { exports: {} }).exports, mod), mod.exports;
  } catch (e) {
    throw mod = 0, e;
  }
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));

// node_modules/ws/lib/constants.js
var require_constants = __commonJS({
  "node_modules/ws/lib/constants.js"(exports2, module2) {
    "use strict";
    var BINARY_TYPES = ["nodebuffer", "arraybuffer", "fragments"];
    var hasBlob = typeof Blob !== "undefined";
    if (hasBlob) BINARY_TYPES.push("blob");
    module2.exports = {
      BINARY_TYPES,
      CLOSE_TIMEOUT: 3e4,
      EMPTY_BUFFER: Buffer.alloc(0),
      GUID: "258EAFA5-E914-47DA-95CA-C5AB0DC85B11",
      hasBlob,
      kForOnEventAttribute: /* @__PURE__ */ Symbol("kIsForOnEventAttribute"),
      kListener: /* @__PURE__ */ Symbol("kListener"),
      kStatusCode: /* @__PURE__ */ Symbol("status-code"),
      kWebSocket: /* @__PURE__ */ Symbol("websocket"),
      NOOP: () => {
      }
    };
  }
});

// node_modules/ws/lib/buffer-util.js
var require_buffer_util = __commonJS({
  "node_modules/ws/lib/buffer-util.js"(exports2, module2) {
    "use strict";
    var { websocketMask, websocketUnmask } = require("http");
    var {
      types: { isAnyArrayBuffer }
    } = require("util");
    var { EMPTY_BUFFER } = require_constants();
    var FastBuffer = Buffer[Symbol.species];
    function concat(list, totalLength) {
      if (list.length === 0) return EMPTY_BUFFER;
      if (list.length === 1) return list[0];
      const target = Buffer.allocUnsafe(totalLength);
      let offset = 0;
      for (let i = 0; i < list.length; i++) {
        const buf = list[i];
        target.set(buf, offset);
        offset += buf.length;
      }
      if (offset < totalLength) {
        return new FastBuffer(target.buffer, target.byteOffset, offset);
      }
      return target;
    }
    function concatSlow(list, totalLength) {
      if (list.length === 0) return EMPTY_BUFFER;
      if (list.length === 1) {
        const buf = list[0];
        if (buf.length === buf.buffer.byteLength) return buf;
        const target2 = Buffer.allocUnsafeSlow(buf.length);
        target2.set(buf);
        return target2;
      }
      const target = Buffer.allocUnsafeSlow(totalLength);
      let offset = 0;
      for (let i = 0; i < list.length; i++) {
        const buf = list[i];
        target.set(buf, offset);
        offset += buf.length;
      }
      if (offset < totalLength) {
        return new FastBuffer(target.buffer, target.byteOffset, offset);
      }
      return target;
    }
    function _mask(source, mask, output, offset, length) {
      for (let i = 0; i < length; i++) {
        output[offset + i] = source[i] ^ mask[i & 3];
      }
    }
    function _unmask(buffer, mask) {
      for (let i = 0; i < buffer.length; i++) {
        buffer[i] ^= mask[i & 3];
      }
    }
    function toArrayBuffer(buf) {
      if (buf.length === buf.buffer.byteLength) {
        return buf.buffer;
      }
      return buf.buffer.slice(buf.byteOffset, buf.byteOffset + buf.length);
    }
    function toBuffer(data) {
      toBuffer.readOnly = true;
      if (Buffer.isBuffer(data)) return data;
      let buf;
      if (isAnyArrayBuffer(data)) {
        buf = new FastBuffer(data);
      } else if (ArrayBuffer.isView(data)) {
        buf = new FastBuffer(data.buffer, data.byteOffset, data.byteLength);
      } else {
        buf = Buffer.from(data);
        toBuffer.readOnly = false;
      }
      return buf;
    }
    module2.exports = {
      concat,
      concatSlow,
      mask: _mask,
      toArrayBuffer,
      toBuffer,
      unmask: _unmask
    };
    if (websocketMask) {
      module2.exports.mask = function(source, mask, output, offset, length) {
        if (length < 24) _mask(source, mask, output, offset, length);
        else websocketMask(source, mask, output, offset, length);
      };
      module2.exports.unmask = function(buffer, mask) {
        if (buffer.length < 24) _unmask(buffer, mask);
        else websocketUnmask(buffer, mask);
      };
    } else if (!process.env.WS_NO_BUFFER_UTIL) {
      try {
        const bufferUtil = require("bufferutil");
        module2.exports.mask = function(source, mask, output, offset, length) {
          if (length < 48) _mask(source, mask, output, offset, length);
          else bufferUtil.mask(source, mask, output, offset, length);
        };
        module2.exports.unmask = function(buffer, mask) {
          if (buffer.length < 32) _unmask(buffer, mask);
          else bufferUtil.unmask(buffer, mask);
        };
      } catch (e) {
      }
    }
  }
});

// node_modules/ws/lib/limiter.js
var require_limiter = __commonJS({
  "node_modules/ws/lib/limiter.js"(exports2, module2) {
    "use strict";
    var kDone = /* @__PURE__ */ Symbol("kDone");
    var kRun = /* @__PURE__ */ Symbol("kRun");
    var Limiter = class {
      /**
       * Creates a new `Limiter`.
       *
       * @param {Number} [concurrency=Infinity] The maximum number of jobs allowed
       *     to run concurrently
       */
      constructor(concurrency) {
        this[kDone] = () => {
          this.pending--;
          this[kRun]();
        };
        this.concurrency = concurrency || Infinity;
        this.jobs = [];
        this.pending = 0;
      }
      /**
       * Adds a job to the queue.
       *
       * @param {Function} job The job to run
       * @public
       */
      add(job) {
        this.jobs.push(job);
        this[kRun]();
      }
      /**
       * Removes a job from the queue and runs it if possible.
       *
       * @private
       */
      [kRun]() {
        if (this.pending === this.concurrency) return;
        if (this.jobs.length) {
          const job = this.jobs.shift();
          this.pending++;
          job(this[kDone]);
        }
      }
    };
    module2.exports = Limiter;
  }
});

// node_modules/ws/lib/permessage-deflate.js
var require_permessage_deflate = __commonJS({
  "node_modules/ws/lib/permessage-deflate.js"(exports2, module2) {
    "use strict";
    var zlib = require("zlib");
    var bufferUtil = require_buffer_util();
    var Limiter = require_limiter();
    var { kStatusCode, NOOP } = require_constants();
    var FastBuffer = Buffer[Symbol.species];
    var TRAILER = Buffer.from([0, 0, 255, 255]);
    var kPerMessageDeflate = /* @__PURE__ */ Symbol("permessage-deflate");
    var kTotalLength = /* @__PURE__ */ Symbol("total-length");
    var kCallback = /* @__PURE__ */ Symbol("callback");
    var kBuffers = /* @__PURE__ */ Symbol("buffers");
    var windowBitsRegex = /^(?:[89]|1[0-5])$/;
    var zlibLimiter;
    var PerMessageDeflate2 = class {
      /**
       * Creates a PerMessageDeflate instance.
       *
       * @param {Object} [options] Configuration options
       * @param {(Boolean|Number)} [options.clientMaxWindowBits] Advertise support
       *     for, or request, a custom client window size
       * @param {Boolean} [options.clientNoContextTakeover=false] Advertise/
       *     acknowledge disabling of client context takeover
       * @param {Number} [options.concurrencyLimit=10] The number of concurrent
       *     calls to zlib
       * @param {Boolean} [options.isServer=false] Create the instance in either
       *     server or client mode
       * @param {Number} [options.maxPayload=0] The maximum allowed message length
       * @param {(Boolean|Number)} [options.serverMaxWindowBits] Request/confirm the
       *     use of a custom server window size
       * @param {Boolean} [options.serverNoContextTakeover=false] Request/accept
       *     disabling of server context takeover
       * @param {Number} [options.threshold=1024] Size (in bytes) below which
       *     messages should not be compressed if context takeover is disabled
       * @param {Object} [options.zlibDeflateOptions] Options to pass to zlib on
       *     deflate
       * @param {Object} [options.zlibInflateOptions] Options to pass to zlib on
       *     inflate
       */
      constructor(options) {
        this._options = options || {};
        this._threshold = this._options.threshold !== void 0 ? this._options.threshold : 1024;
        this._maxPayload = this._options.maxPayload | 0;
        this._isServer = !!this._options.isServer;
        this._deflate = null;
        this._inflate = null;
        this.params = null;
        if (!zlibLimiter) {
          const concurrency = this._options.concurrencyLimit !== void 0 ? this._options.concurrencyLimit : 10;
          zlibLimiter = new Limiter(concurrency);
        }
      }
      /**
       * @type {String}
       */
      static get extensionName() {
        return "permessage-deflate";
      }
      /**
       * Create an extension negotiation offer.
       *
       * @return {Object} Extension parameters
       * @public
       */
      offer() {
        const params = {};
        if (this._options.serverNoContextTakeover) {
          params.server_no_context_takeover = true;
        }
        if (this._options.clientNoContextTakeover) {
          params.client_no_context_takeover = true;
        }
        if (this._options.serverMaxWindowBits) {
          params.server_max_window_bits = this._options.serverMaxWindowBits;
        }
        if (this._options.clientMaxWindowBits) {
          params.client_max_window_bits = this._options.clientMaxWindowBits;
        } else if (this._options.clientMaxWindowBits == null) {
          params.client_max_window_bits = true;
        }
        return params;
      }
      /**
       * Accept an extension negotiation offer/response.
       *
       * @param {Array} configurations The extension negotiation offers/response
       * @return {Object} Accepted configuration
       * @public
       */
      accept(configurations) {
        configurations = this.normalizeParams(configurations);
        this.params = this._isServer ? this.acceptAsServer(configurations) : this.acceptAsClient(configurations);
        return this.params;
      }
      /**
       * Releases all resources used by the extension.
       *
       * @public
       */
      cleanup() {
        if (this._inflate) {
          this._inflate.close();
          this._inflate = null;
        }
        if (this._deflate) {
          const callback = this._deflate[kCallback];
          this._deflate.close();
          this._deflate = null;
          if (callback) {
            callback(
              new Error(
                "The deflate stream was closed while data was being processed"
              )
            );
          }
        }
      }
      /**
       *  Accept an extension negotiation offer.
       *
       * @param {Array} offers The extension negotiation offers
       * @return {Object} Accepted configuration
       * @private
       */
      acceptAsServer(offers) {
        const opts = this._options;
        const accepted = offers.find((params) => {
          if (opts.serverNoContextTakeover === false && params.server_no_context_takeover || params.server_max_window_bits && (opts.serverMaxWindowBits === false || typeof opts.serverMaxWindowBits === "number" && opts.serverMaxWindowBits > params.server_max_window_bits) || typeof opts.clientMaxWindowBits === "number" && (typeof params.client_max_window_bits === "number" ? opts.clientMaxWindowBits > params.client_max_window_bits : !params.client_max_window_bits)) {
            return false;
          }
          return true;
        });
        if (!accepted) {
          throw new Error("None of the extension offers can be accepted");
        }
        if (opts.serverNoContextTakeover) {
          accepted.server_no_context_takeover = true;
        }
        if (opts.clientNoContextTakeover) {
          accepted.client_no_context_takeover = true;
        }
        if (typeof opts.serverMaxWindowBits === "number") {
          accepted.server_max_window_bits = opts.serverMaxWindowBits;
        }
        if (typeof opts.clientMaxWindowBits === "number") {
          accepted.client_max_window_bits = opts.clientMaxWindowBits;
        } else if (accepted.client_max_window_bits === true || opts.clientMaxWindowBits === false) {
          delete accepted.client_max_window_bits;
        }
        return accepted;
      }
      /**
       * Accept the extension negotiation response.
       *
       * @param {Array} response The extension negotiation response
       * @return {Object} Accepted configuration
       * @private
       */
      acceptAsClient(response) {
        if (response.length > 1) {
          throw new Error("Multiple extension negotiation responses");
        }
        const params = response[0];
        if (!params.client_no_context_takeover) {
          if (this._options.clientNoContextTakeover) {
            params.client_no_context_takeover = true;
          }
        } else if (this._options.clientNoContextTakeover === false) {
          throw new Error('Unexpected parameter "client_no_context_takeover"');
        }
        if (this._options.serverNoContextTakeover && !params.server_no_context_takeover) {
          throw new Error('Missing parameter "server_no_context_takeover"');
        }
        if (!params.client_max_window_bits) {
          if (typeof this._options.clientMaxWindowBits === "number") {
            params.client_max_window_bits = this._options.clientMaxWindowBits;
          }
        } else if (this._options.clientMaxWindowBits === false || typeof this._options.clientMaxWindowBits === "number" && params.client_max_window_bits > this._options.clientMaxWindowBits) {
          throw new Error(
            'Unexpected or invalid parameter "client_max_window_bits"'
          );
        }
        if (typeof this._options.serverMaxWindowBits === "number" && (!params.server_max_window_bits || params.server_max_window_bits > this._options.serverMaxWindowBits)) {
          throw new Error('Missing or invalid parameter "server_max_window_bits"');
        }
        return params;
      }
      /**
       * Normalize parameters.
       *
       * @param {Array} configurations The extension negotiation offers/response
       * @return {Array} The offers/response with normalized parameters
       * @private
       */
      normalizeParams(configurations) {
        configurations.forEach((params) => {
          Object.keys(params).forEach((key) => {
            let value = params[key];
            if (value.length > 1) {
              throw new Error(`Parameter "${key}" must have only a single value`);
            }
            value = value[0];
            if (key === "client_max_window_bits") {
              if (value !== true) {
                if (!windowBitsRegex.test(value)) {
                  throw new TypeError(
                    `Invalid value for parameter "${key}": ${value}`
                  );
                }
                value = +value;
              } else if (!this._isServer) {
                throw new TypeError(
                  `Invalid value for parameter "${key}": ${value}`
                );
              }
            } else if (key === "server_max_window_bits") {
              if (!windowBitsRegex.test(value)) {
                throw new TypeError(
                  `Invalid value for parameter "${key}": ${value}`
                );
              }
              value = +value;
            } else if (key === "client_no_context_takeover" || key === "server_no_context_takeover") {
              if (value !== true) {
                throw new TypeError(
                  `Invalid value for parameter "${key}": ${value}`
                );
              }
            } else {
              throw new Error(`Unknown parameter "${key}"`);
            }
            params[key] = value;
          });
        });
        return configurations;
      }
      /**
       * Decompress data. Concurrency limited.
       *
       * @param {Buffer} data Compressed data
       * @param {Boolean} fin Specifies whether or not this is the last fragment
       * @param {Function} callback Callback
       * @public
       */
      decompress(data, fin, callback) {
        zlibLimiter.add((done) => {
          this._decompress(data, fin, (err, result) => {
            done();
            callback(err, result);
          });
        });
      }
      /**
       * Compress data. Concurrency limited.
       *
       * @param {(Buffer|String)} data Data to compress
       * @param {Boolean} fin Specifies whether or not this is the last fragment
       * @param {Function} callback Callback
       * @public
       */
      compress(data, fin, callback) {
        zlibLimiter.add((done) => {
          this._compress(data, fin, (err, result) => {
            done();
            callback(err, result);
          });
        });
      }
      /**
       * Decompress data.
       *
       * @param {Buffer} data Compressed data
       * @param {Boolean} fin Specifies whether or not this is the last fragment
       * @param {Function} callback Callback
       * @private
       */
      _decompress(data, fin, callback) {
        const endpoint = this._isServer ? "client" : "server";
        if (!this._inflate) {
          const key = `${endpoint}_max_window_bits`;
          const windowBits = typeof this.params[key] !== "number" ? zlib.Z_DEFAULT_WINDOWBITS : this.params[key];
          this._inflate = zlib.createInflateRaw({
            ...this._options.zlibInflateOptions,
            windowBits
          });
          this._inflate[kPerMessageDeflate] = this;
          this._inflate[kTotalLength] = 0;
          this._inflate[kBuffers] = [];
          this._inflate.on("error", inflateOnError);
          this._inflate.on("data", inflateOnData);
        }
        this._inflate[kCallback] = callback;
        this._inflate.write(data);
        if (fin) this._inflate.write(TRAILER);
        this._inflate.flush(() => {
          if (!this._inflate) {
            return;
          }
          const concat = fin ? bufferUtil.concat : bufferUtil.concatSlow;
          const data2 = concat(this._inflate[kBuffers], this._inflate[kTotalLength]);
          if (this._inflate._readableState.endEmitted) {
            this._inflate.close();
            this._inflate = null;
          } else {
            this._inflate[kTotalLength] = 0;
            this._inflate[kBuffers] = [];
            if (fin && this.params[`${endpoint}_no_context_takeover`]) {
              this._inflate.reset();
            }
          }
          callback(null, data2);
        });
      }
      /**
       * Compress data.
       *
       * @param {(Buffer|String)} data Data to compress
       * @param {Boolean} fin Specifies whether or not this is the last fragment
       * @param {Function} callback Callback
       * @private
       */
      _compress(data, fin, callback) {
        const endpoint = this._isServer ? "server" : "client";
        if (!this._deflate) {
          const key = `${endpoint}_max_window_bits`;
          const windowBits = typeof this.params[key] !== "number" ? zlib.Z_DEFAULT_WINDOWBITS : this.params[key];
          this._deflate = zlib.createDeflateRaw({
            ...this._options.zlibDeflateOptions,
            windowBits
          });
          this._deflate[kTotalLength] = 0;
          this._deflate[kBuffers] = [];
          this._deflate.on("data", deflateOnData);
        }
        this._deflate[kCallback] = callback;
        this._deflate.write(data);
        this._deflate.flush(zlib.Z_SYNC_FLUSH, () => {
          if (!this._deflate) {
            return;
          }
          let data2 = bufferUtil.concat(
            this._deflate[kBuffers],
            this._deflate[kTotalLength]
          );
          if (fin) {
            data2 = new FastBuffer(data2.buffer, data2.byteOffset, data2.length - 4);
          }
          this._deflate[kCallback] = null;
          this._deflate[kTotalLength] = 0;
          this._deflate[kBuffers] = [];
          if (fin && this.params[`${endpoint}_no_context_takeover`]) {
            this._deflate.reset();
          }
          callback(null, data2);
        });
      }
    };
    module2.exports = PerMessageDeflate2;
    function deflateOnData(chunk) {
      this[kBuffers].push(chunk);
      this[kTotalLength] += chunk.length;
    }
    function inflateOnData(chunk) {
      this[kTotalLength] += chunk.length;
      if (this[kPerMessageDeflate]._maxPayload < 1 || this[kTotalLength] <= this[kPerMessageDeflate]._maxPayload) {
        this[kBuffers].push(chunk);
        return;
      }
      this.removeListener("data", inflateOnData);
      this.removeListener("error", inflateOnError);
      this.on("error", NOOP);
      this.close();
      this[kPerMessageDeflate]._inflate = null;
      const err = new RangeError("Max payload size exceeded");
      err.code = "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH";
      err[kStatusCode] = 1009;
      this[kCallback](err);
    }
    function inflateOnError(err) {
      this[kPerMessageDeflate]._inflate = null;
      err[kStatusCode] = 1007;
      this[kCallback](err);
    }
  }
});

// node_modules/ws/lib/validation.js
var require_validation = __commonJS({
  "node_modules/ws/lib/validation.js"(exports2, module2) {
    "use strict";
    var { isUtf8 } = require("buffer");
    var { hasBlob } = require_constants();
    var tokenChars = [
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      // 0 - 15
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      // 16 - 31
      0,
      1,
      0,
      1,
      1,
      1,
      1,
      1,
      0,
      0,
      1,
      1,
      0,
      1,
      1,
      0,
      // 32 - 47
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      0,
      0,
      0,
      0,
      0,
      0,
      // 48 - 63
      0,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      // 64 - 79
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      0,
      0,
      0,
      1,
      1,
      // 80 - 95
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      // 96 - 111
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      1,
      0,
      1,
      0,
      1,
      0
      // 112 - 127
    ];
    function isValidStatusCode(code) {
      return code >= 1e3 && code <= 1014 && code !== 1004 && code !== 1005 && code !== 1006 || code >= 3e3 && code <= 4999;
    }
    function _isValidUTF8(buf) {
      const len = buf.length;
      let i = 0;
      while (i < len) {
        if ((buf[i] & 128) === 0) {
          i++;
        } else if ((buf[i] & 224) === 192) {
          if (i + 1 === len || (buf[i + 1] & 192) !== 128 || (buf[i] & 254) === 192) {
            return false;
          }
          i += 2;
        } else if ((buf[i] & 240) === 224) {
          if (i + 2 >= len || (buf[i + 1] & 192) !== 128 || (buf[i + 2] & 192) !== 128 || buf[i] === 224 && (buf[i + 1] & 224) === 128 || // Overlong
          buf[i] === 237 && (buf[i + 1] & 224) === 160) {
            return false;
          }
          i += 3;
        } else if ((buf[i] & 248) === 240) {
          if (i + 3 >= len || (buf[i + 1] & 192) !== 128 || (buf[i + 2] & 192) !== 128 || (buf[i + 3] & 192) !== 128 || buf[i] === 240 && (buf[i + 1] & 240) === 128 || // Overlong
          buf[i] === 244 && buf[i + 1] > 143 || buf[i] > 244) {
            return false;
          }
          i += 4;
        } else {
          return false;
        }
      }
      return true;
    }
    function isBlob(value) {
      return hasBlob && typeof value === "object" && typeof value.arrayBuffer === "function" && typeof value.type === "string" && typeof value.stream === "function" && (value[Symbol.toStringTag] === "Blob" || value[Symbol.toStringTag] === "File");
    }
    module2.exports = {
      isBlob,
      isValidStatusCode,
      isValidUTF8: _isValidUTF8,
      tokenChars
    };
    if (isUtf8) {
      module2.exports.isValidUTF8 = function(buf) {
        return buf.length < 24 ? _isValidUTF8(buf) : isUtf8(buf);
      };
    } else if (!process.env.WS_NO_UTF_8_VALIDATE) {
      try {
        const isValidUTF8 = require("utf-8-validate");
        module2.exports.isValidUTF8 = function(buf) {
          return buf.length < 32 ? _isValidUTF8(buf) : isValidUTF8(buf);
        };
      } catch (e) {
      }
    }
  }
});

// node_modules/ws/lib/receiver.js
var require_receiver = __commonJS({
  "node_modules/ws/lib/receiver.js"(exports2, module2) {
    "use strict";
    var { Writable } = require("stream");
    var PerMessageDeflate2 = require_permessage_deflate();
    var {
      BINARY_TYPES,
      EMPTY_BUFFER,
      kStatusCode,
      kWebSocket
    } = require_constants();
    var { concat, toArrayBuffer, unmask } = require_buffer_util();
    var { isValidStatusCode, isValidUTF8 } = require_validation();
    var FastBuffer = Buffer[Symbol.species];
    var GET_INFO = 0;
    var GET_PAYLOAD_LENGTH_16 = 1;
    var GET_PAYLOAD_LENGTH_64 = 2;
    var GET_MASK = 3;
    var GET_DATA = 4;
    var INFLATING = 5;
    var DEFER_EVENT = 6;
    var Receiver2 = class extends Writable {
      /**
       * Creates a Receiver instance.
       *
       * @param {Object} [options] Options object
       * @param {Boolean} [options.allowSynchronousEvents=true] Specifies whether
       *     any of the `'message'`, `'ping'`, and `'pong'` events can be emitted
       *     multiple times in the same tick
       * @param {String} [options.binaryType=nodebuffer] The type for binary data
       * @param {Object} [options.extensions] An object containing the negotiated
       *     extensions
       * @param {Boolean} [options.isServer=false] Specifies whether to operate in
       *     client or server mode
       * @param {Number} [options.maxBufferedChunks=0] The maximum number of
       *     buffered data chunks
       * @param {Number} [options.maxFragments=0] The maximum number of message
       *     fragments
       * @param {Number} [options.maxPayload=0] The maximum allowed message length
       * @param {Boolean} [options.skipUTF8Validation=false] Specifies whether or
       *     not to skip UTF-8 validation for text and close messages
       */
      constructor(options = {}) {
        super();
        this._allowSynchronousEvents = options.allowSynchronousEvents !== void 0 ? options.allowSynchronousEvents : true;
        this._binaryType = options.binaryType || BINARY_TYPES[0];
        this._extensions = options.extensions || {};
        this._isServer = !!options.isServer;
        this._maxBufferedChunks = options.maxBufferedChunks | 0;
        this._maxFragments = options.maxFragments | 0;
        this._maxPayload = options.maxPayload | 0;
        this._skipUTF8Validation = !!options.skipUTF8Validation;
        this[kWebSocket] = void 0;
        this._bufferedBytes = 0;
        this._buffers = [];
        this._headIndex = 0;
        this._compressed = false;
        this._payloadLength = 0;
        this._mask = void 0;
        this._fragmented = 0;
        this._masked = false;
        this._fin = false;
        this._opcode = 0;
        this._totalPayloadLength = 0;
        this._messageLength = 0;
        this._numFragments = 0;
        this._fragments = [];
        this._errored = false;
        this._loop = false;
        this._state = GET_INFO;
      }
      /**
       * Implements `Writable.prototype._write()`.
       *
       * @param {Buffer} chunk The chunk of data to write
       * @param {String} encoding The character encoding of `chunk`
       * @param {Function} cb Callback
       * @private
       */
      _write(chunk, encoding, cb) {
        if (this._errored || this._opcode === 8 && this._state === GET_INFO) {
          cb();
          return;
        }
        if (this._maxBufferedChunks > 0 && this._buffers.length >= this._maxBufferedChunks) {
          cb(
            this.createError(
              RangeError,
              "Too many buffered chunks",
              false,
              1008,
              "WS_ERR_TOO_MANY_BUFFERED_PARTS"
            )
          );
          return;
        }
        this._bufferedBytes += chunk.length;
        this._buffers.push(chunk);
        this.startLoop(cb);
      }
      /**
       * Consumes `n` bytes from the buffered data.
       *
       * @param {Number} n The number of bytes to consume
       * @return {Buffer} The consumed bytes
       * @private
       */
      consume(n) {
        this._bufferedBytes -= n;
        const head = this._buffers[this._headIndex];
        if (n === head.length) {
          this._headIndex++;
          if (!this._fin && !this._compressed && this._state === GET_DATA && head.length !== head.buffer.byteLength) {
            const dst2 = Buffer.allocUnsafeSlow(n);
            dst2.set(head);
            return dst2;
          }
          return head;
        }
        if (n < head.length) {
          this._buffers[this._headIndex] = new FastBuffer(
            head.buffer,
            head.byteOffset + n,
            head.length - n
          );
          if (!this._fin && !this._compressed && this._state === GET_DATA) {
            const dst2 = Buffer.allocUnsafeSlow(n);
            dst2.set(new Uint8Array(head.buffer, head.byteOffset, n));
            return dst2;
          }
          return new FastBuffer(head.buffer, head.byteOffset, n);
        }
        let dst;
        if (!this._fin && !this._compressed && this._state === GET_DATA) {
          dst = Buffer.allocUnsafeSlow(n);
        } else {
          dst = Buffer.allocUnsafe(n);
        }
        do {
          const buf = this._buffers[this._headIndex];
          const offset = dst.length - n;
          if (n >= buf.length) {
            dst.set(buf, offset);
            this._headIndex++;
          } else {
            dst.set(new Uint8Array(buf.buffer, buf.byteOffset, n), offset);
            this._buffers[this._headIndex] = new FastBuffer(
              buf.buffer,
              buf.byteOffset + n,
              buf.length - n
            );
          }
          n -= buf.length;
        } while (n > 0);
        return dst;
      }
      /**
       * Flushes already consumed buffers.
       *
       * @private
       */
      flushConsumedBuffers() {
        if (this._headIndex === 0) return;
        this._buffers.splice(0, this._headIndex);
        this._headIndex = 0;
      }
      /**
       * Starts the parsing loop.
       *
       * @param {Function} cb Callback
       * @private
       */
      startLoop(cb) {
        this._loop = true;
        do {
          switch (this._state) {
            case GET_INFO:
              this.getInfo(cb);
              break;
            case GET_PAYLOAD_LENGTH_16:
              this.getPayloadLength16(cb);
              break;
            case GET_PAYLOAD_LENGTH_64:
              this.getPayloadLength64(cb);
              break;
            case GET_MASK:
              this.getMask();
              break;
            case GET_DATA:
              this.getData(cb);
              break;
            case INFLATING:
            case DEFER_EVENT:
              this.flushConsumedBuffers();
              this._loop = false;
              return;
          }
        } while (this._loop);
        this.flushConsumedBuffers();
        if (!this._errored) cb();
      }
      /**
       * Reads the first two bytes of a frame.
       *
       * @param {Function} cb Callback
       * @private
       */
      getInfo(cb) {
        if (this._bufferedBytes < 2) {
          this._loop = false;
          return;
        }
        let buf = this._buffers[this._headIndex];
        if (buf.length > 2) {
          this._bufferedBytes -= 2;
          this._buffers[this._headIndex] = new FastBuffer(
            buf.buffer,
            buf.byteOffset + 2,
            buf.length - 2
          );
        } else {
          buf = this.consume(2);
        }
        if ((buf[0] & 48) !== 0) {
          const error = this.createError(
            RangeError,
            "RSV2 and RSV3 must be clear",
            true,
            1002,
            "WS_ERR_UNEXPECTED_RSV_2_3"
          );
          cb(error);
          return;
        }
        const compressed = (buf[0] & 64) === 64;
        if (compressed && !this._extensions[PerMessageDeflate2.extensionName]) {
          const error = this.createError(
            RangeError,
            "RSV1 must be clear",
            true,
            1002,
            "WS_ERR_UNEXPECTED_RSV_1"
          );
          cb(error);
          return;
        }
        this._fin = (buf[0] & 128) === 128;
        this._opcode = buf[0] & 15;
        this._payloadLength = buf[1] & 127;
        if (this._opcode === 0) {
          if (compressed) {
            const error = this.createError(
              RangeError,
              "RSV1 must be clear",
              true,
              1002,
              "WS_ERR_UNEXPECTED_RSV_1"
            );
            cb(error);
            return;
          }
          if (!this._fragmented) {
            const error = this.createError(
              RangeError,
              "invalid opcode 0",
              true,
              1002,
              "WS_ERR_INVALID_OPCODE"
            );
            cb(error);
            return;
          }
          this._opcode = this._fragmented;
        } else if (this._opcode === 1 || this._opcode === 2) {
          if (this._fragmented) {
            const error = this.createError(
              RangeError,
              `invalid opcode ${this._opcode}`,
              true,
              1002,
              "WS_ERR_INVALID_OPCODE"
            );
            cb(error);
            return;
          }
          this._compressed = compressed;
        } else if (this._opcode > 7 && this._opcode < 11) {
          if (!this._fin) {
            const error = this.createError(
              RangeError,
              "FIN must be set",
              true,
              1002,
              "WS_ERR_EXPECTED_FIN"
            );
            cb(error);
            return;
          }
          if (compressed) {
            const error = this.createError(
              RangeError,
              "RSV1 must be clear",
              true,
              1002,
              "WS_ERR_UNEXPECTED_RSV_1"
            );
            cb(error);
            return;
          }
          if (this._payloadLength > 125 || this._opcode === 8 && this._payloadLength === 1) {
            const error = this.createError(
              RangeError,
              `invalid payload length ${this._payloadLength}`,
              true,
              1002,
              "WS_ERR_INVALID_CONTROL_PAYLOAD_LENGTH"
            );
            cb(error);
            return;
          }
        } else {
          const error = this.createError(
            RangeError,
            `invalid opcode ${this._opcode}`,
            true,
            1002,
            "WS_ERR_INVALID_OPCODE"
          );
          cb(error);
          return;
        }
        if (!this._fin && !this._fragmented) this._fragmented = this._opcode;
        this._masked = (buf[1] & 128) === 128;
        if (this._isServer) {
          if (!this._masked) {
            const error = this.createError(
              RangeError,
              "MASK must be set",
              true,
              1002,
              "WS_ERR_EXPECTED_MASK"
            );
            cb(error);
            return;
          }
        } else if (this._masked) {
          const error = this.createError(
            RangeError,
            "MASK must be clear",
            true,
            1002,
            "WS_ERR_UNEXPECTED_MASK"
          );
          cb(error);
          return;
        }
        if (this._payloadLength === 126) this._state = GET_PAYLOAD_LENGTH_16;
        else if (this._payloadLength === 127) this._state = GET_PAYLOAD_LENGTH_64;
        else this.haveLength(cb);
      }
      /**
       * Gets extended payload length (7+16).
       *
       * @param {Function} cb Callback
       * @private
       */
      getPayloadLength16(cb) {
        if (this._bufferedBytes < 2) {
          this._loop = false;
          return;
        }
        this._payloadLength = this.consume(2).readUInt16BE(0);
        this.haveLength(cb);
      }
      /**
       * Gets extended payload length (7+64).
       *
       * @param {Function} cb Callback
       * @private
       */
      getPayloadLength64(cb) {
        if (this._bufferedBytes < 8) {
          this._loop = false;
          return;
        }
        const buf = this.consume(8);
        const num = buf.readUInt32BE(0);
        if (num > Math.pow(2, 53 - 32) - 1) {
          const error = this.createError(
            RangeError,
            "Unsupported WebSocket frame: payload length > 2^53 - 1",
            false,
            1009,
            "WS_ERR_UNSUPPORTED_DATA_PAYLOAD_LENGTH"
          );
          cb(error);
          return;
        }
        this._payloadLength = num * Math.pow(2, 32) + buf.readUInt32BE(4);
        this.haveLength(cb);
      }
      /**
       * Payload length has been read.
       *
       * @param {Function} cb Callback
       * @private
       */
      haveLength(cb) {
        if (this._payloadLength && this._opcode < 8) {
          this._totalPayloadLength += this._payloadLength;
          if (this._totalPayloadLength > this._maxPayload && this._maxPayload > 0) {
            const error = this.createError(
              RangeError,
              "Max payload size exceeded",
              false,
              1009,
              "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH"
            );
            cb(error);
            return;
          }
        }
        if (this._masked) this._state = GET_MASK;
        else this._state = GET_DATA;
      }
      /**
       * Reads mask bytes.
       *
       * @private
       */
      getMask() {
        if (this._bufferedBytes < 4) {
          this._loop = false;
          return;
        }
        this._mask = this.consume(4);
        this._state = GET_DATA;
      }
      /**
       * Reads data bytes.
       *
       * @param {Function} cb Callback
       * @private
       */
      getData(cb) {
        let data = EMPTY_BUFFER;
        if (this._payloadLength) {
          if (this._bufferedBytes < this._payloadLength) {
            this._loop = false;
            return;
          }
          data = this.consume(this._payloadLength);
          if (this._masked && (this._mask[0] | this._mask[1] | this._mask[2] | this._mask[3]) !== 0) {
            unmask(data, this._mask);
          }
        }
        this._mask = void 0;
        if (this._opcode > 7) {
          this.controlMessage(data, cb);
          return;
        }
        if (this._maxFragments > 0 && ++this._numFragments > this._maxFragments) {
          const error = this.createError(
            RangeError,
            "Too many message fragments",
            false,
            1008,
            "WS_ERR_TOO_MANY_BUFFERED_PARTS"
          );
          cb(error);
          return;
        }
        if (this._compressed) {
          this._state = INFLATING;
          this.decompress(data, cb);
          return;
        }
        if (data.length) {
          this._messageLength = this._totalPayloadLength;
          this._fragments.push(data);
        }
        this.dataMessage(cb);
      }
      /**
       * Decompresses data.
       *
       * @param {Buffer} data Compressed data
       * @param {Function} cb Callback
       * @private
       */
      decompress(data, cb) {
        const perMessageDeflate = this._extensions[PerMessageDeflate2.extensionName];
        perMessageDeflate.decompress(data, this._fin, (err, buf) => {
          if (err) return cb(err);
          if (buf.length) {
            this._messageLength += buf.length;
            if (this._messageLength > this._maxPayload && this._maxPayload > 0) {
              const error = this.createError(
                RangeError,
                "Max payload size exceeded",
                false,
                1009,
                "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH"
              );
              cb(error);
              return;
            }
            this._fragments.push(buf);
          }
          this.dataMessage(cb);
          if (this._state === GET_INFO) this.startLoop(cb);
        });
      }
      /**
       * Handles a data message.
       *
       * @param {Function} cb Callback
       * @private
       */
      dataMessage(cb) {
        if (!this._fin) {
          this._state = GET_INFO;
          return;
        }
        const messageLength = this._messageLength;
        const fragments = this._fragments;
        this._totalPayloadLength = 0;
        this._messageLength = 0;
        this._fragmented = 0;
        this._numFragments = 0;
        this._fragments = [];
        if (this._opcode === 2) {
          let data;
          if (this._binaryType === "nodebuffer") {
            data = concat(fragments, messageLength);
          } else if (this._binaryType === "arraybuffer") {
            data = toArrayBuffer(concat(fragments, messageLength));
          } else if (this._binaryType === "blob") {
            data = new Blob(fragments);
          } else {
            data = fragments;
          }
          if (this._allowSynchronousEvents) {
            this.emit("message", data, true);
            this._state = GET_INFO;
          } else {
            this._state = DEFER_EVENT;
            setImmediate(() => {
              this.emit("message", data, true);
              this._state = GET_INFO;
              this.startLoop(cb);
            });
          }
        } else {
          const buf = concat(fragments, messageLength);
          if (!this._skipUTF8Validation && !isValidUTF8(buf)) {
            const error = this.createError(
              Error,
              "invalid UTF-8 sequence",
              true,
              1007,
              "WS_ERR_INVALID_UTF8"
            );
            cb(error);
            return;
          }
          if (this._state === INFLATING || this._allowSynchronousEvents) {
            this.emit("message", buf, false);
            this._state = GET_INFO;
          } else {
            this._state = DEFER_EVENT;
            setImmediate(() => {
              this.emit("message", buf, false);
              this._state = GET_INFO;
              this.startLoop(cb);
            });
          }
        }
      }
      /**
       * Handles a control message.
       *
       * @param {Buffer} data Data to handle
       * @return {(Error|RangeError|undefined)} A possible error
       * @private
       */
      controlMessage(data, cb) {
        if (this._opcode === 8) {
          if (data.length === 0) {
            this._loop = false;
            this.emit("conclude", 1005, EMPTY_BUFFER);
            this.end();
          } else {
            const code = data.readUInt16BE(0);
            if (!isValidStatusCode(code)) {
              const error = this.createError(
                RangeError,
                `invalid status code ${code}`,
                true,
                1002,
                "WS_ERR_INVALID_CLOSE_CODE"
              );
              cb(error);
              return;
            }
            const buf = new FastBuffer(
              data.buffer,
              data.byteOffset + 2,
              data.length - 2
            );
            if (!this._skipUTF8Validation && !isValidUTF8(buf)) {
              const error = this.createError(
                Error,
                "invalid UTF-8 sequence",
                true,
                1007,
                "WS_ERR_INVALID_UTF8"
              );
              cb(error);
              return;
            }
            this._loop = false;
            this.emit("conclude", code, buf);
            this.end();
          }
          this._state = GET_INFO;
          return;
        }
        if (this._allowSynchronousEvents) {
          this.emit(this._opcode === 9 ? "ping" : "pong", data);
          this._state = GET_INFO;
        } else {
          this._state = DEFER_EVENT;
          setImmediate(() => {
            this.emit(this._opcode === 9 ? "ping" : "pong", data);
            this._state = GET_INFO;
            this.startLoop(cb);
          });
        }
      }
      /**
       * Builds an error object.
       *
       * @param {function(new:Error|RangeError)} ErrorCtor The error constructor
       * @param {String} message The error message
       * @param {Boolean} prefix Specifies whether or not to add a default prefix to
       *     `message`
       * @param {Number} statusCode The status code
       * @param {String} errorCode The exposed error code
       * @return {(Error|RangeError)} The error
       * @private
       */
      createError(ErrorCtor, message, prefix, statusCode, errorCode) {
        this._loop = false;
        this._errored = true;
        const err = new ErrorCtor(
          prefix ? `Invalid WebSocket frame: ${message}` : message
        );
        Error.captureStackTrace(err, this.createError);
        err.code = errorCode;
        err[kStatusCode] = statusCode;
        return err;
      }
    };
    module2.exports = Receiver2;
  }
});

// node_modules/ws/lib/sender.js
var require_sender = __commonJS({
  "node_modules/ws/lib/sender.js"(exports2, module2) {
    "use strict";
    var { Duplex } = require("stream");
    var { randomFillSync } = require("crypto");
    var {
      types: { isUint8Array }
    } = require("util");
    var PerMessageDeflate2 = require_permessage_deflate();
    var { EMPTY_BUFFER, kWebSocket, NOOP } = require_constants();
    var { isBlob, isValidStatusCode } = require_validation();
    var { mask: applyMask, toBuffer } = require_buffer_util();
    var kByteLength = /* @__PURE__ */ Symbol("kByteLength");
    var maskBuffer = Buffer.alloc(4);
    var RANDOM_POOL_SIZE = 8 * 1024;
    var randomPool;
    var randomPoolPointer = RANDOM_POOL_SIZE;
    var DEFAULT = 0;
    var DEFLATING = 1;
    var GET_BLOB_DATA = 2;
    var Sender2 = class _Sender {
      /**
       * Creates a Sender instance.
       *
       * @param {Duplex} socket The connection socket
       * @param {Object} [extensions] An object containing the negotiated extensions
       * @param {Function} [generateMask] The function used to generate the masking
       *     key
       */
      constructor(socket, extensions, generateMask) {
        this._extensions = extensions || {};
        if (generateMask) {
          this._generateMask = generateMask;
          this._maskBuffer = Buffer.alloc(4);
        }
        this._socket = socket;
        this._firstFragment = true;
        this._compress = false;
        this._bufferedBytes = 0;
        this._queue = [];
        this._state = DEFAULT;
        this.onerror = NOOP;
        this[kWebSocket] = void 0;
      }
      /**
       * Frames a piece of data according to the HyBi WebSocket protocol.
       *
       * @param {(Buffer|String)} data The data to frame
       * @param {Object} options Options object
       * @param {Boolean} [options.fin=false] Specifies whether or not to set the
       *     FIN bit
       * @param {Function} [options.generateMask] The function used to generate the
       *     masking key
       * @param {Boolean} [options.mask=false] Specifies whether or not to mask
       *     `data`
       * @param {Buffer} [options.maskBuffer] The buffer used to store the masking
       *     key
       * @param {Number} options.opcode The opcode
       * @param {Boolean} [options.readOnly=false] Specifies whether `data` can be
       *     modified
       * @param {Boolean} [options.rsv1=false] Specifies whether or not to set the
       *     RSV1 bit
       * @return {(Buffer|String)[]} The framed data
       * @public
       */
      static frame(data, options) {
        let mask;
        let merge = false;
        let offset = 2;
        let skipMasking = false;
        if (options.mask) {
          mask = options.maskBuffer || maskBuffer;
          if (options.generateMask) {
            options.generateMask(mask);
          } else {
            if (randomPoolPointer === RANDOM_POOL_SIZE) {
              if (randomPool === void 0) {
                randomPool = Buffer.alloc(RANDOM_POOL_SIZE);
              }
              randomFillSync(randomPool, 0, RANDOM_POOL_SIZE);
              randomPoolPointer = 0;
            }
            mask[0] = randomPool[randomPoolPointer++];
            mask[1] = randomPool[randomPoolPointer++];
            mask[2] = randomPool[randomPoolPointer++];
            mask[3] = randomPool[randomPoolPointer++];
          }
          skipMasking = (mask[0] | mask[1] | mask[2] | mask[3]) === 0;
          offset = 6;
        }
        let dataLength;
        if (typeof data === "string") {
          if ((!options.mask || skipMasking) && options[kByteLength] !== void 0) {
            dataLength = options[kByteLength];
          } else {
            data = Buffer.from(data);
            dataLength = data.length;
          }
        } else {
          dataLength = data.length;
          merge = options.mask && options.readOnly && !skipMasking;
        }
        let payloadLength = dataLength;
        if (dataLength >= 65536) {
          offset += 8;
          payloadLength = 127;
        } else if (dataLength > 125) {
          offset += 2;
          payloadLength = 126;
        }
        const target = Buffer.allocUnsafe(merge ? dataLength + offset : offset);
        target[0] = options.fin ? options.opcode | 128 : options.opcode;
        if (options.rsv1) target[0] |= 64;
        target[1] = payloadLength;
        if (payloadLength === 126) {
          target.writeUInt16BE(dataLength, 2);
        } else if (payloadLength === 127) {
          target[2] = target[3] = 0;
          target.writeUIntBE(dataLength, 4, 6);
        }
        if (!options.mask) {
          return dataLength ? [target, data] : [target];
        }
        target[1] |= 128;
        target[offset - 4] = mask[0];
        target[offset - 3] = mask[1];
        target[offset - 2] = mask[2];
        target[offset - 1] = mask[3];
        if (!dataLength) return [target];
        if (skipMasking) return [target, data];
        if (merge) {
          applyMask(data, mask, target, offset, dataLength);
          return [target];
        }
        applyMask(data, mask, data, 0, dataLength);
        return [target, data];
      }
      /**
       * Sends a close message to the other peer.
       *
       * @param {Number} [code] The status code component of the body
       * @param {(String|Buffer)} [data] The message component of the body
       * @param {Boolean} [mask=false] Specifies whether or not to mask the message
       * @param {Function} [cb] Callback
       * @public
       */
      close(code, data, mask, cb) {
        let buf;
        if (code === void 0) {
          buf = EMPTY_BUFFER;
        } else if (typeof code !== "number" || !isValidStatusCode(code)) {
          throw new TypeError("First argument must be a valid error code number");
        } else if (data === void 0 || !data.length) {
          buf = Buffer.allocUnsafe(2);
          buf.writeUInt16BE(code, 0);
        } else {
          const length = Buffer.byteLength(data);
          if (length > 123) {
            throw new RangeError("The message must not be greater than 123 bytes");
          }
          buf = Buffer.allocUnsafe(2 + length);
          buf.writeUInt16BE(code, 0);
          if (typeof data === "string") {
            buf.write(data, 2);
          } else if (isUint8Array(data)) {
            buf.set(data, 2);
          } else {
            throw new TypeError("Second argument must be a string or a Uint8Array");
          }
        }
        const options = {
          [kByteLength]: buf.length,
          fin: true,
          generateMask: this._generateMask,
          mask,
          maskBuffer: this._maskBuffer,
          opcode: 8,
          readOnly: false,
          rsv1: false
        };
        if (this._state !== DEFAULT) {
          this.enqueue([this.dispatch, buf, false, options, cb]);
        } else {
          this.sendFrame(_Sender.frame(buf, options), cb);
        }
      }
      /**
       * Sends a ping message to the other peer.
       *
       * @param {*} data The message to send
       * @param {Boolean} [mask=false] Specifies whether or not to mask `data`
       * @param {Function} [cb] Callback
       * @public
       */
      ping(data, mask, cb) {
        let byteLength2;
        let readOnly;
        if (typeof data === "string") {
          byteLength2 = Buffer.byteLength(data);
          readOnly = false;
        } else if (isBlob(data)) {
          byteLength2 = data.size;
          readOnly = false;
        } else {
          data = toBuffer(data);
          byteLength2 = data.length;
          readOnly = toBuffer.readOnly;
        }
        if (byteLength2 > 125) {
          throw new RangeError("The data size must not be greater than 125 bytes");
        }
        const options = {
          [kByteLength]: byteLength2,
          fin: true,
          generateMask: this._generateMask,
          mask,
          maskBuffer: this._maskBuffer,
          opcode: 9,
          readOnly,
          rsv1: false
        };
        if (isBlob(data)) {
          if (this._state !== DEFAULT) {
            this.enqueue([this.getBlobData, data, false, options, cb]);
          } else {
            this.getBlobData(data, false, options, cb);
          }
        } else if (this._state !== DEFAULT) {
          this.enqueue([this.dispatch, data, false, options, cb]);
        } else {
          this.sendFrame(_Sender.frame(data, options), cb);
        }
      }
      /**
       * Sends a pong message to the other peer.
       *
       * @param {*} data The message to send
       * @param {Boolean} [mask=false] Specifies whether or not to mask `data`
       * @param {Function} [cb] Callback
       * @public
       */
      pong(data, mask, cb) {
        let byteLength2;
        let readOnly;
        if (typeof data === "string") {
          byteLength2 = Buffer.byteLength(data);
          readOnly = false;
        } else if (isBlob(data)) {
          byteLength2 = data.size;
          readOnly = false;
        } else {
          data = toBuffer(data);
          byteLength2 = data.length;
          readOnly = toBuffer.readOnly;
        }
        if (byteLength2 > 125) {
          throw new RangeError("The data size must not be greater than 125 bytes");
        }
        const options = {
          [kByteLength]: byteLength2,
          fin: true,
          generateMask: this._generateMask,
          mask,
          maskBuffer: this._maskBuffer,
          opcode: 10,
          readOnly,
          rsv1: false
        };
        if (isBlob(data)) {
          if (this._state !== DEFAULT) {
            this.enqueue([this.getBlobData, data, false, options, cb]);
          } else {
            this.getBlobData(data, false, options, cb);
          }
        } else if (this._state !== DEFAULT) {
          this.enqueue([this.dispatch, data, false, options, cb]);
        } else {
          this.sendFrame(_Sender.frame(data, options), cb);
        }
      }
      /**
       * Sends a data message to the other peer.
       *
       * @param {*} data The message to send
       * @param {Object} options Options object
       * @param {Boolean} [options.binary=false] Specifies whether `data` is binary
       *     or text
       * @param {Boolean} [options.compress=false] Specifies whether or not to
       *     compress `data`
       * @param {Boolean} [options.fin=false] Specifies whether the fragment is the
       *     last one
       * @param {Boolean} [options.mask=false] Specifies whether or not to mask
       *     `data`
       * @param {Function} [cb] Callback
       * @public
       */
      send(data, options, cb) {
        const perMessageDeflate = this._extensions[PerMessageDeflate2.extensionName];
        let opcode = options.binary ? 2 : 1;
        let rsv1 = options.compress;
        let byteLength2;
        let readOnly;
        if (typeof data === "string") {
          byteLength2 = Buffer.byteLength(data);
          readOnly = false;
        } else if (isBlob(data)) {
          byteLength2 = data.size;
          readOnly = false;
        } else {
          data = toBuffer(data);
          byteLength2 = data.length;
          readOnly = toBuffer.readOnly;
        }
        if (this._firstFragment) {
          this._firstFragment = false;
          if (rsv1 && perMessageDeflate && perMessageDeflate.params[perMessageDeflate._isServer ? "server_no_context_takeover" : "client_no_context_takeover"]) {
            rsv1 = byteLength2 >= perMessageDeflate._threshold;
          }
          this._compress = rsv1;
        } else {
          rsv1 = false;
          opcode = 0;
        }
        if (options.fin) this._firstFragment = true;
        const opts = {
          [kByteLength]: byteLength2,
          fin: options.fin,
          generateMask: this._generateMask,
          mask: options.mask,
          maskBuffer: this._maskBuffer,
          opcode,
          readOnly,
          rsv1
        };
        if (isBlob(data)) {
          if (this._state !== DEFAULT) {
            this.enqueue([this.getBlobData, data, this._compress, opts, cb]);
          } else {
            this.getBlobData(data, this._compress, opts, cb);
          }
        } else if (this._state !== DEFAULT) {
          this.enqueue([this.dispatch, data, this._compress, opts, cb]);
        } else {
          this.dispatch(data, this._compress, opts, cb);
        }
      }
      /**
       * Gets the contents of a blob as binary data.
       *
       * @param {Blob} blob The blob
       * @param {Boolean} [compress=false] Specifies whether or not to compress
       *     the data
       * @param {Object} options Options object
       * @param {Boolean} [options.fin=false] Specifies whether or not to set the
       *     FIN bit
       * @param {Function} [options.generateMask] The function used to generate the
       *     masking key
       * @param {Boolean} [options.mask=false] Specifies whether or not to mask
       *     `data`
       * @param {Buffer} [options.maskBuffer] The buffer used to store the masking
       *     key
       * @param {Number} options.opcode The opcode
       * @param {Boolean} [options.readOnly=false] Specifies whether `data` can be
       *     modified
       * @param {Boolean} [options.rsv1=false] Specifies whether or not to set the
       *     RSV1 bit
       * @param {Function} [cb] Callback
       * @private
       */
      getBlobData(blob, compress, options, cb) {
        this._bufferedBytes += options[kByteLength];
        this._state = GET_BLOB_DATA;
        blob.arrayBuffer().then((arrayBuffer) => {
          if (this._socket.destroyed) {
            const err = new Error(
              "The socket was closed while the blob was being read"
            );
            process.nextTick(callCallbacks, this, err, cb);
            return;
          }
          this._bufferedBytes -= options[kByteLength];
          const data = toBuffer(arrayBuffer);
          if (!compress) {
            this._state = DEFAULT;
            this.sendFrame(_Sender.frame(data, options), cb);
            this.dequeue();
          } else {
            this.dispatch(data, compress, options, cb);
          }
        }).catch((err) => {
          process.nextTick(onError, this, err, cb);
        });
      }
      /**
       * Dispatches a message.
       *
       * @param {(Buffer|String)} data The message to send
       * @param {Boolean} [compress=false] Specifies whether or not to compress
       *     `data`
       * @param {Object} options Options object
       * @param {Boolean} [options.fin=false] Specifies whether or not to set the
       *     FIN bit
       * @param {Function} [options.generateMask] The function used to generate the
       *     masking key
       * @param {Boolean} [options.mask=false] Specifies whether or not to mask
       *     `data`
       * @param {Buffer} [options.maskBuffer] The buffer used to store the masking
       *     key
       * @param {Number} options.opcode The opcode
       * @param {Boolean} [options.readOnly=false] Specifies whether `data` can be
       *     modified
       * @param {Boolean} [options.rsv1=false] Specifies whether or not to set the
       *     RSV1 bit
       * @param {Function} [cb] Callback
       * @private
       */
      dispatch(data, compress, options, cb) {
        if (!compress) {
          this.sendFrame(_Sender.frame(data, options), cb);
          return;
        }
        const perMessageDeflate = this._extensions[PerMessageDeflate2.extensionName];
        this._bufferedBytes += options[kByteLength];
        this._state = DEFLATING;
        perMessageDeflate.compress(data, options.fin, (_, buf) => {
          if (this._socket.destroyed) {
            const err = new Error(
              "The socket was closed while data was being compressed"
            );
            callCallbacks(this, err, cb);
            return;
          }
          this._bufferedBytes -= options[kByteLength];
          this._state = DEFAULT;
          options.readOnly = false;
          this.sendFrame(_Sender.frame(buf, options), cb);
          this.dequeue();
        });
      }
      /**
       * Executes queued send operations.
       *
       * @private
       */
      dequeue() {
        while (this._state === DEFAULT && this._queue.length) {
          const params = this._queue.shift();
          this._bufferedBytes -= params[3][kByteLength];
          Reflect.apply(params[0], this, params.slice(1));
        }
      }
      /**
       * Enqueues a send operation.
       *
       * @param {Array} params Send operation parameters.
       * @private
       */
      enqueue(params) {
        this._bufferedBytes += params[3][kByteLength];
        this._queue.push(params);
      }
      /**
       * Sends a frame.
       *
       * @param {(Buffer | String)[]} list The frame to send
       * @param {Function} [cb] Callback
       * @private
       */
      sendFrame(list, cb) {
        if (list.length === 2) {
          this._socket.cork();
          this._socket.write(list[0]);
          this._socket.write(list[1], cb);
          this._socket.uncork();
        } else {
          this._socket.write(list[0], cb);
        }
      }
    };
    module2.exports = Sender2;
    function callCallbacks(sender, err, cb) {
      if (typeof cb === "function") cb(err);
      for (let i = 0; i < sender._queue.length; i++) {
        const params = sender._queue[i];
        const callback = params[params.length - 1];
        if (typeof callback === "function") callback(err);
      }
    }
    function onError(sender, err, cb) {
      callCallbacks(sender, err, cb);
      sender.onerror(err);
    }
  }
});

// node_modules/ws/lib/event-target.js
var require_event_target = __commonJS({
  "node_modules/ws/lib/event-target.js"(exports2, module2) {
    "use strict";
    var { kForOnEventAttribute, kListener } = require_constants();
    var kCode = /* @__PURE__ */ Symbol("kCode");
    var kData = /* @__PURE__ */ Symbol("kData");
    var kError = /* @__PURE__ */ Symbol("kError");
    var kMessage = /* @__PURE__ */ Symbol("kMessage");
    var kReason = /* @__PURE__ */ Symbol("kReason");
    var kTarget = /* @__PURE__ */ Symbol("kTarget");
    var kType = /* @__PURE__ */ Symbol("kType");
    var kWasClean = /* @__PURE__ */ Symbol("kWasClean");
    var Event = class {
      /**
       * Create a new `Event`.
       *
       * @param {String} type The name of the event
       * @throws {TypeError} If the `type` argument is not specified
       */
      constructor(type) {
        this[kTarget] = null;
        this[kType] = type;
      }
      /**
       * @type {*}
       */
      get target() {
        return this[kTarget];
      }
      /**
       * @type {String}
       */
      get type() {
        return this[kType];
      }
    };
    Object.defineProperty(Event.prototype, "target", { enumerable: true });
    Object.defineProperty(Event.prototype, "type", { enumerable: true });
    var CloseEvent = class extends Event {
      /**
       * Create a new `CloseEvent`.
       *
       * @param {String} type The name of the event
       * @param {Object} [options] A dictionary object that allows for setting
       *     attributes via object members of the same name
       * @param {Number} [options.code=0] The status code explaining why the
       *     connection was closed
       * @param {String} [options.reason=''] A human-readable string explaining why
       *     the connection was closed
       * @param {Boolean} [options.wasClean=false] Indicates whether or not the
       *     connection was cleanly closed
       */
      constructor(type, options = {}) {
        super(type);
        this[kCode] = options.code === void 0 ? 0 : options.code;
        this[kReason] = options.reason === void 0 ? "" : options.reason;
        this[kWasClean] = options.wasClean === void 0 ? false : options.wasClean;
      }
      /**
       * @type {Number}
       */
      get code() {
        return this[kCode];
      }
      /**
       * @type {String}
       */
      get reason() {
        return this[kReason];
      }
      /**
       * @type {Boolean}
       */
      get wasClean() {
        return this[kWasClean];
      }
    };
    Object.defineProperty(CloseEvent.prototype, "code", { enumerable: true });
    Object.defineProperty(CloseEvent.prototype, "reason", { enumerable: true });
    Object.defineProperty(CloseEvent.prototype, "wasClean", { enumerable: true });
    var ErrorEvent = class extends Event {
      /**
       * Create a new `ErrorEvent`.
       *
       * @param {String} type The name of the event
       * @param {Object} [options] A dictionary object that allows for setting
       *     attributes via object members of the same name
       * @param {*} [options.error=null] The error that generated this event
       * @param {String} [options.message=''] The error message
       */
      constructor(type, options = {}) {
        super(type);
        this[kError] = options.error === void 0 ? null : options.error;
        this[kMessage] = options.message === void 0 ? "" : options.message;
      }
      /**
       * @type {*}
       */
      get error() {
        return this[kError];
      }
      /**
       * @type {String}
       */
      get message() {
        return this[kMessage];
      }
    };
    Object.defineProperty(ErrorEvent.prototype, "error", { enumerable: true });
    Object.defineProperty(ErrorEvent.prototype, "message", { enumerable: true });
    var MessageEvent = class extends Event {
      /**
       * Create a new `MessageEvent`.
       *
       * @param {String} type The name of the event
       * @param {Object} [options] A dictionary object that allows for setting
       *     attributes via object members of the same name
       * @param {*} [options.data=null] The message content
       */
      constructor(type, options = {}) {
        super(type);
        this[kData] = options.data === void 0 ? null : options.data;
      }
      /**
       * @type {*}
       */
      get data() {
        return this[kData];
      }
    };
    Object.defineProperty(MessageEvent.prototype, "data", { enumerable: true });
    var EventTarget = {
      /**
       * Register an event listener.
       *
       * @param {String} type A string representing the event type to listen for
       * @param {(Function|Object)} handler The listener to add
       * @param {Object} [options] An options object specifies characteristics about
       *     the event listener
       * @param {Boolean} [options.once=false] A `Boolean` indicating that the
       *     listener should be invoked at most once after being added. If `true`,
       *     the listener would be automatically removed when invoked.
       * @public
       */
      addEventListener(type, handler, options = {}) {
        for (const listener of this.listeners(type)) {
          if (!options[kForOnEventAttribute] && listener[kListener] === handler && !listener[kForOnEventAttribute]) {
            return;
          }
        }
        let wrapper;
        if (type === "message") {
          wrapper = function onMessage(data, isBinary) {
            const event = new MessageEvent("message", {
              data: isBinary ? data : data.toString()
            });
            event[kTarget] = this;
            callListener(handler, this, event);
          };
        } else if (type === "close") {
          wrapper = function onClose(code, message) {
            const event = new CloseEvent("close", {
              code,
              reason: message.toString(),
              wasClean: this._closeFrameReceived && this._closeFrameSent
            });
            event[kTarget] = this;
            callListener(handler, this, event);
          };
        } else if (type === "error") {
          wrapper = function onError(error) {
            const event = new ErrorEvent("error", {
              error,
              message: error.message
            });
            event[kTarget] = this;
            callListener(handler, this, event);
          };
        } else if (type === "open") {
          wrapper = function onOpen() {
            const event = new Event("open");
            event[kTarget] = this;
            callListener(handler, this, event);
          };
        } else {
          return;
        }
        wrapper[kForOnEventAttribute] = !!options[kForOnEventAttribute];
        wrapper[kListener] = handler;
        if (options.once) {
          this.once(type, wrapper);
        } else {
          this.on(type, wrapper);
        }
      },
      /**
       * Remove an event listener.
       *
       * @param {String} type A string representing the event type to remove
       * @param {(Function|Object)} handler The listener to remove
       * @public
       */
      removeEventListener(type, handler) {
        for (const listener of this.listeners(type)) {
          if (listener[kListener] === handler && !listener[kForOnEventAttribute]) {
            this.removeListener(type, listener);
            break;
          }
        }
      }
    };
    module2.exports = {
      CloseEvent,
      ErrorEvent,
      Event,
      EventTarget,
      MessageEvent
    };
    function callListener(listener, thisArg, event) {
      if (typeof listener === "object" && listener.handleEvent) {
        listener.handleEvent.call(listener, event);
      } else {
        listener.call(thisArg, event);
      }
    }
  }
});

// node_modules/ws/lib/extension.js
var require_extension = __commonJS({
  "node_modules/ws/lib/extension.js"(exports2, module2) {
    "use strict";
    var { tokenChars } = require_validation();
    function push(dest, name, elem) {
      if (dest[name] === void 0) dest[name] = [elem];
      else dest[name].push(elem);
    }
    function parse(header) {
      const offers = /* @__PURE__ */ Object.create(null);
      let params = /* @__PURE__ */ Object.create(null);
      let mustUnescape = false;
      let isEscaping = false;
      let inQuotes = false;
      let extensionName;
      let paramName;
      let start = -1;
      let code = -1;
      let end = -1;
      let i = 0;
      for (; i < header.length; i++) {
        code = header.charCodeAt(i);
        if (extensionName === void 0) {
          if (end === -1 && tokenChars[code] === 1) {
            if (start === -1) start = i;
          } else if (i !== 0 && (code === 32 || code === 9)) {
            if (end === -1 && start !== -1) end = i;
          } else if (code === 59 || code === 44) {
            if (start === -1) {
              throw new SyntaxError(`Unexpected character at index ${i}`);
            }
            if (end === -1) end = i;
            const name = header.slice(start, end);
            if (code === 44) {
              push(offers, name, params);
              params = /* @__PURE__ */ Object.create(null);
            } else {
              extensionName = name;
            }
            start = end = -1;
          } else {
            throw new SyntaxError(`Unexpected character at index ${i}`);
          }
        } else if (paramName === void 0) {
          if (end === -1 && tokenChars[code] === 1) {
            if (start === -1) start = i;
          } else if (code === 32 || code === 9) {
            if (end === -1 && start !== -1) end = i;
          } else if (code === 59 || code === 44) {
            if (start === -1) {
              throw new SyntaxError(`Unexpected character at index ${i}`);
            }
            if (end === -1) end = i;
            push(params, header.slice(start, end), true);
            if (code === 44) {
              push(offers, extensionName, params);
              params = /* @__PURE__ */ Object.create(null);
              extensionName = void 0;
            }
            start = end = -1;
          } else if (code === 61 && start !== -1 && end === -1) {
            paramName = header.slice(start, i);
            start = end = -1;
          } else {
            throw new SyntaxError(`Unexpected character at index ${i}`);
          }
        } else {
          if (isEscaping) {
            if (tokenChars[code] !== 1) {
              throw new SyntaxError(`Unexpected character at index ${i}`);
            }
            if (start === -1) start = i;
            else if (!mustUnescape) mustUnescape = true;
            isEscaping = false;
          } else if (inQuotes) {
            if (tokenChars[code] === 1) {
              if (start === -1) start = i;
            } else if (code === 34 && start !== -1) {
              inQuotes = false;
              end = i;
            } else if (code === 92) {
              isEscaping = true;
            } else {
              throw new SyntaxError(`Unexpected character at index ${i}`);
            }
          } else if (code === 34 && header.charCodeAt(i - 1) === 61) {
            inQuotes = true;
          } else if (end === -1 && tokenChars[code] === 1) {
            if (start === -1) start = i;
          } else if (start !== -1 && (code === 32 || code === 9)) {
            if (end === -1) end = i;
          } else if (code === 59 || code === 44) {
            if (start === -1) {
              throw new SyntaxError(`Unexpected character at index ${i}`);
            }
            if (end === -1) end = i;
            let value = header.slice(start, end);
            if (mustUnescape) {
              value = value.replace(/\\/g, "");
              mustUnescape = false;
            }
            push(params, paramName, value);
            if (code === 44) {
              push(offers, extensionName, params);
              params = /* @__PURE__ */ Object.create(null);
              extensionName = void 0;
            }
            paramName = void 0;
            start = end = -1;
          } else {
            throw new SyntaxError(`Unexpected character at index ${i}`);
          }
        }
      }
      if (start === -1 || inQuotes || code === 32 || code === 9) {
        throw new SyntaxError("Unexpected end of input");
      }
      if (end === -1) end = i;
      const token = header.slice(start, end);
      if (extensionName === void 0) {
        push(offers, token, params);
      } else {
        if (paramName === void 0) {
          push(params, token, true);
        } else if (mustUnescape) {
          push(params, paramName, token.replace(/\\/g, ""));
        } else {
          push(params, paramName, token);
        }
        push(offers, extensionName, params);
      }
      return offers;
    }
    function format(extensions) {
      return Object.keys(extensions).map((extension2) => {
        let configurations = extensions[extension2];
        if (!Array.isArray(configurations)) configurations = [configurations];
        return configurations.map((params) => {
          return [extension2].concat(
            Object.keys(params).map((k) => {
              let values = params[k];
              if (!Array.isArray(values)) values = [values];
              return values.map((v) => v === true ? k : `${k}=${v}`).join("; ");
            })
          ).join("; ");
        }).join(", ");
      }).join(", ");
    }
    module2.exports = { format, parse };
  }
});

// node_modules/ws/lib/websocket.js
var require_websocket = __commonJS({
  "node_modules/ws/lib/websocket.js"(exports2, module2) {
    "use strict";
    var EventEmitter = require("events");
    var https = require("https");
    var http = require("http");
    var net = require("net");
    var querystring = require("querystring");
    var tls = require("tls");
    var { randomBytes: randomBytes2, createHash } = require("crypto");
    var { Duplex, Readable } = require("stream");
    var { URL } = require("url");
    var PerMessageDeflate2 = require_permessage_deflate();
    var Receiver2 = require_receiver();
    var Sender2 = require_sender();
    var { isBlob } = require_validation();
    var {
      BINARY_TYPES,
      CLOSE_TIMEOUT,
      EMPTY_BUFFER,
      GUID,
      kForOnEventAttribute,
      kListener,
      kStatusCode,
      kWebSocket,
      NOOP
    } = require_constants();
    var {
      EventTarget: { addEventListener, removeEventListener }
    } = require_event_target();
    var { format, parse } = require_extension();
    var { toBuffer } = require_buffer_util();
    var kAborted = /* @__PURE__ */ Symbol("kAborted");
    var protocolVersions = [8, 13];
    var readyStates = ["CONNECTING", "OPEN", "CLOSING", "CLOSED"];
    var subprotocolRegex = /^[!#$%&'*+\-.0-9A-Z^_`|a-z~]+$/;
    var WebSocket2 = class _WebSocket extends EventEmitter {
      /**
       * Create a new `WebSocket`.
       *
       * @param {(String|URL)} address The URL to which to connect
       * @param {(String|String[])} [protocols] The subprotocols
       * @param {Object} [options] Connection options
       */
      constructor(address, protocols, options) {
        super();
        this._binaryType = BINARY_TYPES[0];
        this._closeCode = 1006;
        this._closeFrameReceived = false;
        this._closeFrameSent = false;
        this._closeMessage = EMPTY_BUFFER;
        this._closeTimer = null;
        this._errorEmitted = false;
        this._extensions = {};
        this._paused = false;
        this._protocol = "";
        this._readyState = _WebSocket.CONNECTING;
        this._receiver = null;
        this._sender = null;
        this._socket = null;
        if (address !== null) {
          this._bufferedAmount = 0;
          this._isServer = false;
          this._redirects = 0;
          if (protocols === void 0) {
            if (!options || options.protocols === void 0) {
              protocols = [];
            } else if (Array.isArray(options.protocols)) {
              protocols = options.protocols;
            } else {
              protocols = [options.protocols];
            }
          } else if (!Array.isArray(protocols)) {
            if (typeof protocols === "object" && protocols !== null) {
              options = protocols;
              if (options.protocols === void 0) {
                protocols = [];
              } else if (Array.isArray(options.protocols)) {
                protocols = options.protocols;
              } else {
                protocols = [options.protocols];
              }
            } else {
              protocols = [protocols];
            }
          }
          options = initAsClient(this, address, protocols, options);
        } else {
          this._isServer = true;
        }
        if (options.autoPong) {
          this._autoPong = true;
          this._autoPongComplete = () => autoPongComplete(this);
          this._pendingAutoPongs = 0;
          this._maxPendingAutoPongs = options.maxPendingAutoPongs | 0;
        }
        this._closeTimeout = options.closeTimeout;
      }
      /**
       * For historical reasons, the custom "nodebuffer" type is used by the default
       * instead of "blob".
       *
       * @type {String}
       */
      get binaryType() {
        return this._binaryType;
      }
      set binaryType(type) {
        if (!BINARY_TYPES.includes(type)) return;
        this._binaryType = type;
        if (this._receiver) this._receiver._binaryType = type;
      }
      /**
       * @type {Number}
       */
      get bufferedAmount() {
        if (!this._socket) return this._bufferedAmount;
        return this._socket._writableState.length + this._sender._bufferedBytes;
      }
      /**
       * @type {String}
       */
      get extensions() {
        return Object.keys(this._extensions).join();
      }
      /**
       * @type {Boolean}
       */
      get isPaused() {
        return this._paused;
      }
      /**
       * @type {Function}
       */
      /* istanbul ignore next */
      get onclose() {
        return null;
      }
      /**
       * @type {Function}
       */
      /* istanbul ignore next */
      get onerror() {
        return null;
      }
      /**
       * @type {Function}
       */
      /* istanbul ignore next */
      get onopen() {
        return null;
      }
      /**
       * @type {Function}
       */
      /* istanbul ignore next */
      get onmessage() {
        return null;
      }
      /**
       * @type {String}
       */
      get protocol() {
        return this._protocol;
      }
      /**
       * @type {Number}
       */
      get readyState() {
        return this._readyState;
      }
      /**
       * @type {String}
       */
      get url() {
        return this._url;
      }
      /**
       * Set up the socket and the internal resources.
       *
       * @param {Duplex} socket The network socket between the server and client
       * @param {Buffer} head The first packet of the upgraded stream
       * @param {Object} options Options object
       * @param {Boolean} [options.allowSynchronousEvents=false] Specifies whether
       *     any of the `'message'`, `'ping'`, and `'pong'` events can be emitted
       *     multiple times in the same tick
       * @param {Function} [options.generateMask] The function used to generate the
       *     masking key
       * @param {Number} [options.maxBufferedChunks=0] The maximum number of
       *     buffered data chunks
       * @param {Number} [options.maxFragments=0] The maximum number of message
       *     fragments
       * @param {Number} [options.maxPayload=0] The maximum allowed message size
       * @param {Boolean} [options.skipUTF8Validation=false] Specifies whether or
       *     not to skip UTF-8 validation for text and close messages
       * @private
       */
      setSocket(socket, head, options) {
        const receiver = new Receiver2({
          allowSynchronousEvents: options.allowSynchronousEvents,
          binaryType: this.binaryType,
          extensions: this._extensions,
          isServer: this._isServer,
          maxBufferedChunks: options.maxBufferedChunks,
          maxFragments: options.maxFragments,
          maxPayload: options.maxPayload,
          skipUTF8Validation: options.skipUTF8Validation
        });
        const sender = new Sender2(socket, this._extensions, options.generateMask);
        this._receiver = receiver;
        this._sender = sender;
        this._socket = socket;
        receiver[kWebSocket] = this;
        sender[kWebSocket] = this;
        socket[kWebSocket] = this;
        receiver.on("conclude", receiverOnConclude);
        receiver.on("drain", receiverOnDrain);
        receiver.on("error", receiverOnError);
        receiver.on("message", receiverOnMessage);
        receiver.on("ping", receiverOnPing);
        receiver.on("pong", receiverOnPong);
        sender.onerror = senderOnError;
        if (socket.setTimeout) socket.setTimeout(0);
        if (socket.setNoDelay) socket.setNoDelay();
        if (head.length > 0) socket.unshift(head);
        socket.on("close", socketOnClose);
        socket.on("data", socketOnData);
        socket.on("end", socketOnEnd);
        socket.on("error", socketOnError);
        this._readyState = _WebSocket.OPEN;
        this.emit("open");
      }
      /**
       * Emit the `'close'` event.
       *
       * @private
       */
      emitClose() {
        if (!this._socket) {
          this._readyState = _WebSocket.CLOSED;
          this.emit("close", this._closeCode, this._closeMessage);
          return;
        }
        if (this._extensions[PerMessageDeflate2.extensionName]) {
          this._extensions[PerMessageDeflate2.extensionName].cleanup();
        }
        this._receiver.removeAllListeners();
        this._readyState = _WebSocket.CLOSED;
        this.emit("close", this._closeCode, this._closeMessage);
      }
      /**
       * Start a closing handshake.
       *
       *          +----------+   +-----------+   +----------+
       *     - - -|ws.close()|-->|close frame|-->|ws.close()|- - -
       *    |     +----------+   +-----------+   +----------+     |
       *          +----------+   +-----------+         |
       * CLOSING  |ws.close()|<--|close frame|<--+-----+       CLOSING
       *          +----------+   +-----------+   |
       *    |           |                        |   +---+        |
       *                +------------------------+-->|fin| - - - -
       *    |         +---+                      |   +---+
       *     - - - - -|fin|<---------------------+
       *              +---+
       *
       * @param {Number} [code] Status code explaining why the connection is closing
       * @param {(String|Buffer)} [data] The reason why the connection is
       *     closing
       * @public
       */
      close(code, data) {
        if (this.readyState === _WebSocket.CLOSED) return;
        if (this.readyState === _WebSocket.CONNECTING) {
          const msg = "WebSocket was closed before the connection was established";
          abortHandshake(this, this._req, msg);
          return;
        }
        if (this.readyState === _WebSocket.CLOSING) {
          if (this._closeFrameSent && (this._closeFrameReceived || this._receiver._writableState.errorEmitted)) {
            this._socket.end();
          }
          return;
        }
        this._sender.close(code, data, !this._isServer, (err) => {
          if (err) return;
          this._closeFrameSent = true;
          if (this._closeFrameReceived || this._receiver._writableState.errorEmitted) {
            this._socket.end();
          }
        });
        this._readyState = _WebSocket.CLOSING;
        setCloseTimer(this);
      }
      /**
       * Pause the socket.
       *
       * @public
       */
      pause() {
        if (this.readyState === _WebSocket.CONNECTING || this.readyState === _WebSocket.CLOSED) {
          return;
        }
        this._paused = true;
        this._socket.pause();
      }
      /**
       * Send a ping.
       *
       * @param {*} [data] The data to send
       * @param {Boolean} [mask] Indicates whether or not to mask `data`
       * @param {Function} [cb] Callback which is executed when the ping is sent
       * @public
       */
      ping(data, mask, cb) {
        if (this.readyState === _WebSocket.CONNECTING) {
          throw new Error("WebSocket is not open: readyState 0 (CONNECTING)");
        }
        if (typeof data === "function") {
          cb = data;
          data = mask = void 0;
        } else if (typeof mask === "function") {
          cb = mask;
          mask = void 0;
        }
        if (typeof data === "number") data = data.toString();
        if (this.readyState !== _WebSocket.OPEN) {
          sendAfterClose(this, data, cb);
          return;
        }
        if (mask === void 0) mask = !this._isServer;
        this._sender.ping(data || EMPTY_BUFFER, mask, cb);
      }
      /**
       * Send a pong.
       *
       * @param {*} [data] The data to send
       * @param {Boolean} [mask] Indicates whether or not to mask `data`
       * @param {Function} [cb] Callback which is executed when the pong is sent
       * @public
       */
      pong(data, mask, cb) {
        if (this.readyState === _WebSocket.CONNECTING) {
          throw new Error("WebSocket is not open: readyState 0 (CONNECTING)");
        }
        if (typeof data === "function") {
          cb = data;
          data = mask = void 0;
        } else if (typeof mask === "function") {
          cb = mask;
          mask = void 0;
        }
        if (typeof data === "number") data = data.toString();
        if (this.readyState !== _WebSocket.OPEN) {
          sendAfterClose(this, data, cb);
          return;
        }
        if (mask === void 0) mask = !this._isServer;
        this._sender.pong(data || EMPTY_BUFFER, mask, cb);
      }
      /**
       * Resume the socket.
       *
       * @public
       */
      resume() {
        if (this.readyState === _WebSocket.CONNECTING || this.readyState === _WebSocket.CLOSED) {
          return;
        }
        this._paused = false;
        if (!this._receiver._writableState.needDrain) this._socket.resume();
      }
      /**
       * Send a data message.
       *
       * @param {*} data The message to send
       * @param {Object} [options] Options object
       * @param {Boolean} [options.binary] Specifies whether `data` is binary or
       *     text
       * @param {Boolean} [options.compress] Specifies whether or not to compress
       *     `data`
       * @param {Boolean} [options.fin=true] Specifies whether the fragment is the
       *     last one
       * @param {Boolean} [options.mask] Specifies whether or not to mask `data`
       * @param {Function} [cb] Callback which is executed when data is written out
       * @public
       */
      send(data, options, cb) {
        if (this.readyState === _WebSocket.CONNECTING) {
          throw new Error("WebSocket is not open: readyState 0 (CONNECTING)");
        }
        if (typeof options === "function") {
          cb = options;
          options = {};
        }
        if (typeof data === "number") data = data.toString();
        if (this.readyState !== _WebSocket.OPEN) {
          sendAfterClose(this, data, cb);
          return;
        }
        const opts = {
          binary: typeof data !== "string",
          mask: !this._isServer,
          compress: true,
          fin: true,
          ...options
        };
        if (!this._extensions[PerMessageDeflate2.extensionName]) {
          opts.compress = false;
        }
        this._sender.send(data || EMPTY_BUFFER, opts, cb);
      }
      /**
       * Forcibly close the connection.
       *
       * @public
       */
      terminate() {
        if (this.readyState === _WebSocket.CLOSED) return;
        if (this.readyState === _WebSocket.CONNECTING) {
          const msg = "WebSocket was closed before the connection was established";
          abortHandshake(this, this._req, msg);
          return;
        }
        if (this._socket) {
          this._readyState = _WebSocket.CLOSING;
          this._socket.destroy();
        }
      }
    };
    Object.defineProperty(WebSocket2, "CONNECTING", {
      enumerable: true,
      value: readyStates.indexOf("CONNECTING")
    });
    Object.defineProperty(WebSocket2.prototype, "CONNECTING", {
      enumerable: true,
      value: readyStates.indexOf("CONNECTING")
    });
    Object.defineProperty(WebSocket2, "OPEN", {
      enumerable: true,
      value: readyStates.indexOf("OPEN")
    });
    Object.defineProperty(WebSocket2.prototype, "OPEN", {
      enumerable: true,
      value: readyStates.indexOf("OPEN")
    });
    Object.defineProperty(WebSocket2, "CLOSING", {
      enumerable: true,
      value: readyStates.indexOf("CLOSING")
    });
    Object.defineProperty(WebSocket2.prototype, "CLOSING", {
      enumerable: true,
      value: readyStates.indexOf("CLOSING")
    });
    Object.defineProperty(WebSocket2, "CLOSED", {
      enumerable: true,
      value: readyStates.indexOf("CLOSED")
    });
    Object.defineProperty(WebSocket2.prototype, "CLOSED", {
      enumerable: true,
      value: readyStates.indexOf("CLOSED")
    });
    [
      "binaryType",
      "bufferedAmount",
      "extensions",
      "isPaused",
      "protocol",
      "readyState",
      "url"
    ].forEach((property) => {
      Object.defineProperty(WebSocket2.prototype, property, { enumerable: true });
    });
    ["open", "error", "close", "message"].forEach((method) => {
      Object.defineProperty(WebSocket2.prototype, `on${method}`, {
        enumerable: true,
        get() {
          for (const listener of this.listeners(method)) {
            if (listener[kForOnEventAttribute]) return listener[kListener];
          }
          return null;
        },
        set(handler) {
          for (const listener of this.listeners(method)) {
            if (listener[kForOnEventAttribute]) {
              this.removeListener(method, listener);
              break;
            }
          }
          if (typeof handler !== "function") return;
          this.addEventListener(method, handler, {
            [kForOnEventAttribute]: true
          });
        }
      });
    });
    WebSocket2.prototype.addEventListener = addEventListener;
    WebSocket2.prototype.removeEventListener = removeEventListener;
    module2.exports = WebSocket2;
    function initAsClient(websocket, address, protocols, options) {
      const opts = {
        allowSynchronousEvents: true,
        autoPong: true,
        closeTimeout: CLOSE_TIMEOUT,
        protocolVersion: protocolVersions[1],
        maxBufferedChunks: 256 * 1024,
        maxFragments: 16 * 1024,
        maxPayload: 100 * 1024 * 1024,
        maxPendingAutoPongs: 60,
        skipUTF8Validation: false,
        perMessageDeflate: true,
        followRedirects: false,
        maxRedirects: 10,
        ...options,
        socketPath: void 0,
        hostname: void 0,
        protocol: void 0,
        protocols: void 0,
        timeout: void 0,
        method: "GET",
        host: void 0,
        path: void 0,
        port: void 0
      };
      if (!protocolVersions.includes(opts.protocolVersion)) {
        throw new RangeError(
          `Unsupported protocol version: ${opts.protocolVersion} (supported versions: ${protocolVersions.join(", ")})`
        );
      }
      let parsedUrl;
      if (address instanceof URL) {
        parsedUrl = address;
      } else {
        try {
          parsedUrl = new URL(address);
        } catch {
          throw new SyntaxError(`Invalid URL: ${address}`);
        }
      }
      if (parsedUrl.protocol === "http:" || parsedUrl.protocol === "https:") {
        parsedUrl = new URL(parsedUrl);
        parsedUrl.protocol = parsedUrl.protocol === "http:" ? "ws:" : "wss:";
      }
      websocket._url = parsedUrl.href;
      const isSecure = parsedUrl.protocol === "wss:";
      const isIpcUrl = parsedUrl.protocol === "ws+unix:";
      let invalidUrlMessage;
      if (parsedUrl.protocol !== "ws:" && !isSecure && !isIpcUrl) {
        invalidUrlMessage = `The URL's protocol must be one of "ws:", "wss:", "http:", "https:", or "ws+unix:"`;
      } else if (isIpcUrl && !parsedUrl.pathname) {
        invalidUrlMessage = "The URL's pathname is empty";
      } else if (parsedUrl.hash) {
        invalidUrlMessage = "The URL contains a fragment identifier";
      }
      if (invalidUrlMessage) {
        const err = new SyntaxError(invalidUrlMessage);
        if (websocket._redirects === 0) {
          throw err;
        } else {
          emitErrorAndClose(websocket, err);
          return;
        }
      }
      const defaultPort = isSecure ? 443 : 80;
      const key = randomBytes2(16).toString("base64");
      const request = isSecure ? https.request : http.request;
      const protocolSet = /* @__PURE__ */ new Set();
      let perMessageDeflate;
      opts.createConnection = opts.createConnection || (isSecure ? tlsConnect : netConnect);
      opts.defaultPort = opts.defaultPort || defaultPort;
      opts.port = parsedUrl.port || defaultPort;
      opts.host = parsedUrl.hostname.startsWith("[") ? parsedUrl.hostname.slice(1, -1) : parsedUrl.hostname;
      opts.headers = {
        ...opts.headers,
        "Sec-WebSocket-Version": opts.protocolVersion,
        "Sec-WebSocket-Key": key,
        Connection: "Upgrade",
        Upgrade: "websocket"
      };
      opts.path = parsedUrl.pathname + parsedUrl.search;
      opts.timeout = opts.handshakeTimeout;
      if (opts.perMessageDeflate) {
        perMessageDeflate = new PerMessageDeflate2({
          ...opts.perMessageDeflate,
          isServer: false,
          maxPayload: opts.maxPayload
        });
        opts.headers["Sec-WebSocket-Extensions"] = format({
          [PerMessageDeflate2.extensionName]: perMessageDeflate.offer()
        });
      }
      if (protocols.length) {
        for (const protocol of protocols) {
          if (typeof protocol !== "string" || !subprotocolRegex.test(protocol) || protocolSet.has(protocol)) {
            throw new SyntaxError(
              "An invalid or duplicated subprotocol was specified"
            );
          }
          protocolSet.add(protocol);
        }
        opts.headers["Sec-WebSocket-Protocol"] = protocols.join(",");
      }
      if (opts.origin) {
        if (opts.protocolVersion < 13) {
          opts.headers["Sec-WebSocket-Origin"] = opts.origin;
        } else {
          opts.headers.Origin = opts.origin;
        }
      }
      if (parsedUrl.username || parsedUrl.password) {
        const username = querystring.unescape(parsedUrl.username);
        const password = querystring.unescape(parsedUrl.password);
        opts.auth = `${username}:${password}`;
      }
      if (isIpcUrl) {
        const i = opts.path.indexOf(":");
        if (i === -1) {
          opts.socketPath = opts.path;
          opts.path = "";
        } else {
          opts.socketPath = opts.path.slice(0, i);
          opts.path = opts.path.slice(i + 1);
        }
      }
      let req;
      if (opts.followRedirects) {
        if (websocket._redirects === 0) {
          websocket._originalIpc = isIpcUrl;
          websocket._originalSecure = isSecure;
          websocket._originalHostOrSocketPath = isIpcUrl ? opts.socketPath : parsedUrl.host;
          const headers = options && options.headers;
          options = { ...options, headers: {} };
          if (headers) {
            for (const [key2, value] of Object.entries(headers)) {
              options.headers[key2.toLowerCase()] = value;
            }
          }
        } else if (websocket.listenerCount("redirect") === 0) {
          const isSameHost = isIpcUrl ? websocket._originalIpc ? opts.socketPath === websocket._originalHostOrSocketPath : false : websocket._originalIpc ? false : parsedUrl.host === websocket._originalHostOrSocketPath;
          if (!isSameHost || websocket._originalSecure && !isSecure) {
            delete opts.headers.authorization;
            delete opts.headers.cookie;
            if (!isSameHost) delete opts.headers.host;
            opts.auth = void 0;
          }
        }
        if (opts.auth && !options.headers.authorization) {
          options.headers.authorization = "Basic " + Buffer.from(opts.auth).toString("base64");
        }
        try {
          req = websocket._req = request(opts);
        } catch (err) {
          if (websocket._redirects === 0) throw err;
          emitErrorAndClose(websocket, err);
          return;
        }
        if (websocket._redirects) {
          websocket.emit("redirect", websocket.url, req);
        }
      } else {
        req = websocket._req = request(opts);
      }
      if (opts.timeout) {
        req.on("timeout", () => {
          abortHandshake(websocket, req, "Opening handshake has timed out");
        });
      }
      req.on("error", (err) => {
        if (req === null || req[kAborted]) return;
        req = websocket._req = null;
        emitErrorAndClose(websocket, err);
      });
      req.on("information", (info) => {
        if (req[kAborted]) return;
        abortHandshake(
          websocket,
          req,
          `Unexpected server response: ${info.statusCode}`
        );
      });
      req.on("response", (res) => {
        if (req[kAborted]) return;
        const location = res.headers.location;
        const statusCode = res.statusCode;
        if (location && opts.followRedirects && statusCode >= 300 && statusCode < 400) {
          if (++websocket._redirects > opts.maxRedirects) {
            abortHandshake(websocket, req, "Maximum redirects exceeded");
            return;
          }
          req.abort();
          let addr;
          try {
            addr = new URL(location, address);
          } catch (e) {
            const err = new SyntaxError(`Invalid URL: ${location}`);
            emitErrorAndClose(websocket, err);
            return;
          }
          initAsClient(websocket, addr, protocols, options);
        } else if (!websocket.emit("unexpected-response", req, res)) {
          abortHandshake(
            websocket,
            req,
            `Unexpected server response: ${res.statusCode}`
          );
        }
      });
      req.on("upgrade", (res, socket, head) => {
        if (req[kAborted]) return;
        websocket.emit("upgrade", res);
        if (websocket.readyState !== WebSocket2.CONNECTING) return;
        req = websocket._req = null;
        const upgrade = res.headers.upgrade;
        if (upgrade === void 0 || upgrade.toLowerCase() !== "websocket") {
          abortHandshake(websocket, socket, "Invalid Upgrade header");
          return;
        }
        const digest = createHash("sha1").update(key + GUID).digest("base64");
        if (res.headers["sec-websocket-accept"] !== digest) {
          abortHandshake(websocket, socket, "Invalid Sec-WebSocket-Accept header");
          return;
        }
        const serverProt = res.headers["sec-websocket-protocol"];
        let protError;
        if (serverProt !== void 0) {
          if (!protocolSet.size) {
            protError = "Server sent a subprotocol but none was requested";
          } else if (!protocolSet.has(serverProt)) {
            protError = "Server sent an invalid subprotocol";
          }
        } else if (protocolSet.size) {
          protError = "Server sent no subprotocol";
        }
        if (protError) {
          abortHandshake(websocket, socket, protError);
          return;
        }
        if (serverProt) websocket._protocol = serverProt;
        const secWebSocketExtensions = res.headers["sec-websocket-extensions"];
        if (secWebSocketExtensions !== void 0) {
          if (!perMessageDeflate) {
            const message = "Server sent a Sec-WebSocket-Extensions header but no extension was requested";
            abortHandshake(websocket, socket, message);
            return;
          }
          let extensions;
          try {
            extensions = parse(secWebSocketExtensions);
          } catch (err) {
            const message = "Invalid Sec-WebSocket-Extensions header";
            abortHandshake(websocket, socket, message);
            return;
          }
          const extensionNames = Object.keys(extensions);
          if (extensionNames.length !== 1 || extensionNames[0] !== PerMessageDeflate2.extensionName) {
            const message = "Server indicated an extension that was not requested";
            abortHandshake(websocket, socket, message);
            return;
          }
          try {
            perMessageDeflate.accept(extensions[PerMessageDeflate2.extensionName]);
          } catch (err) {
            const message = "Invalid Sec-WebSocket-Extensions header";
            abortHandshake(websocket, socket, message);
            return;
          }
          websocket._extensions[PerMessageDeflate2.extensionName] = perMessageDeflate;
        }
        websocket.setSocket(socket, head, {
          allowSynchronousEvents: opts.allowSynchronousEvents,
          generateMask: opts.generateMask,
          maxBufferedChunks: opts.maxBufferedChunks,
          maxFragments: opts.maxFragments,
          maxPayload: opts.maxPayload,
          skipUTF8Validation: opts.skipUTF8Validation
        });
      });
      if (opts.finishRequest) {
        opts.finishRequest(req, websocket);
      } else {
        req.end();
      }
      return opts;
    }
    function emitErrorAndClose(websocket, err) {
      websocket._readyState = WebSocket2.CLOSING;
      websocket._errorEmitted = true;
      websocket.emit("error", err);
      websocket.emitClose();
    }
    function netConnect(options) {
      options.path = options.socketPath;
      return net.connect(options);
    }
    function tlsConnect(options) {
      options.path = void 0;
      if (!options.servername && options.servername !== "") {
        options.servername = net.isIP(options.host) ? "" : options.host;
      }
      return tls.connect(options);
    }
    function abortHandshake(websocket, stream, message) {
      websocket._readyState = WebSocket2.CLOSING;
      const err = new Error(message);
      Error.captureStackTrace(err, abortHandshake);
      if (stream.setHeader) {
        stream[kAborted] = true;
        stream.abort();
        if (stream.socket && !stream.socket.destroyed) {
          stream.socket.destroy();
        }
        process.nextTick(emitErrorAndClose, websocket, err);
      } else {
        stream.destroy(err);
        stream.once("error", websocket.emit.bind(websocket, "error"));
        stream.once("close", websocket.emitClose.bind(websocket));
      }
    }
    function sendAfterClose(websocket, data, cb) {
      if (data) {
        const length = isBlob(data) ? data.size : toBuffer(data).length;
        if (websocket._socket) websocket._sender._bufferedBytes += length;
        else websocket._bufferedAmount += length;
      }
      if (cb) {
        const err = new Error(
          `WebSocket is not open: readyState ${websocket.readyState} (${readyStates[websocket.readyState]})`
        );
        process.nextTick(cb, err);
      }
    }
    function receiverOnConclude(code, reason) {
      const websocket = this[kWebSocket];
      websocket._closeFrameReceived = true;
      websocket._closeCode = code;
      if (reason.length === 0) {
        websocket._closeMessage = EMPTY_BUFFER;
      } else {
        websocket._closeMessage = Buffer.allocUnsafeSlow(reason.length);
        websocket._closeMessage.set(reason);
      }
      if (websocket._socket[kWebSocket] === void 0) return;
      websocket._socket.removeListener("data", socketOnData);
      process.nextTick(resume, websocket._socket);
      if (code === 1005) websocket.close();
      else websocket.close(code, reason);
    }
    function receiverOnDrain() {
      const websocket = this[kWebSocket];
      if (!websocket.isPaused) websocket._socket.resume();
    }
    function receiverOnError(err) {
      const websocket = this[kWebSocket];
      if (websocket._socket[kWebSocket] !== void 0) {
        websocket._socket.removeListener("data", socketOnData);
        process.nextTick(resume, websocket._socket);
        websocket.close(err[kStatusCode]);
      }
      if (!websocket._errorEmitted) {
        websocket._errorEmitted = true;
        websocket.emit("error", err);
      }
    }
    function receiverOnFinish() {
      this[kWebSocket].emitClose();
    }
    function receiverOnMessage(data, isBinary) {
      this[kWebSocket].emit("message", data, isBinary);
    }
    function receiverOnPing(data) {
      const websocket = this[kWebSocket];
      if (websocket._autoPong && websocket.readyState === WebSocket2.OPEN) {
        if (websocket._maxPendingAutoPongs > 0 && websocket._pendingAutoPongs >= websocket._maxPendingAutoPongs) {
          websocket.terminate();
        } else {
          websocket._pendingAutoPongs++;
          websocket.pong(data, !this._isServer, websocket._autoPongComplete);
        }
      }
      websocket.emit("ping", data);
    }
    function autoPongComplete(websocket) {
      websocket._pendingAutoPongs--;
    }
    function receiverOnPong(data) {
      this[kWebSocket].emit("pong", data);
    }
    function resume(stream) {
      stream.resume();
    }
    function senderOnError(err) {
      const websocket = this[kWebSocket];
      if (websocket.readyState === WebSocket2.CLOSED) return;
      if (websocket.readyState === WebSocket2.OPEN) {
        websocket._readyState = WebSocket2.CLOSING;
        setCloseTimer(websocket);
      }
      this._socket.end();
      if (!websocket._errorEmitted) {
        websocket._errorEmitted = true;
        websocket.emit("error", err);
      }
    }
    function setCloseTimer(websocket) {
      websocket._closeTimer = setTimeout(
        websocket._socket.destroy.bind(websocket._socket),
        websocket._closeTimeout
      );
    }
    function socketOnClose() {
      const websocket = this[kWebSocket];
      this.removeListener("close", socketOnClose);
      this.removeListener("data", socketOnData);
      this.removeListener("end", socketOnEnd);
      websocket._readyState = WebSocket2.CLOSING;
      if (!this._readableState.endEmitted && !websocket._closeFrameReceived && !websocket._receiver._writableState.errorEmitted && this._readableState.length !== 0) {
        const chunk = this.read(this._readableState.length);
        websocket._receiver.write(chunk);
      }
      websocket._receiver.end();
      this[kWebSocket] = void 0;
      clearTimeout(websocket._closeTimer);
      if (websocket._receiver._writableState.finished || websocket._receiver._writableState.errorEmitted) {
        websocket.emitClose();
      } else {
        websocket._receiver.on("error", receiverOnFinish);
        websocket._receiver.on("finish", receiverOnFinish);
      }
    }
    function socketOnData(chunk) {
      if (!this[kWebSocket]._receiver.write(chunk)) {
        this.pause();
      }
    }
    function socketOnEnd() {
      const websocket = this[kWebSocket];
      websocket._readyState = WebSocket2.CLOSING;
      websocket._receiver.end();
      this.end();
    }
    function socketOnError() {
      const websocket = this[kWebSocket];
      this.removeListener("error", socketOnError);
      this.on("error", NOOP);
      if (websocket) {
        websocket._readyState = WebSocket2.CLOSING;
        this.destroy();
      }
    }
  }
});

// node_modules/ws/lib/stream.js
var require_stream = __commonJS({
  "node_modules/ws/lib/stream.js"(exports2, module2) {
    "use strict";
    var WebSocket2 = require_websocket();
    var { Duplex } = require("stream");
    function emitClose(stream) {
      stream.emit("close");
    }
    function duplexOnEnd() {
      if (!this.destroyed && this._writableState.finished) {
        this.destroy();
      }
    }
    function duplexOnError(err) {
      this.removeListener("error", duplexOnError);
      this.destroy();
      if (this.listenerCount("error") === 0) {
        this.emit("error", err);
      }
    }
    function createWebSocketStream2(ws, options) {
      let terminateOnDestroy = true;
      const duplex = new Duplex({
        ...options,
        autoDestroy: false,
        emitClose: false,
        objectMode: false,
        writableObjectMode: false
      });
      ws.on("message", function message(msg, isBinary) {
        const data = !isBinary && duplex._readableState.objectMode ? msg.toString() : msg;
        if (!duplex.push(data)) ws.pause();
      });
      ws.once("error", function error(err) {
        if (duplex.destroyed) return;
        terminateOnDestroy = false;
        duplex.destroy(err);
      });
      ws.once("close", function close() {
        if (duplex.destroyed) return;
        duplex.push(null);
      });
      duplex._destroy = function(err, callback) {
        if (ws.readyState === ws.CLOSED) {
          callback(err);
          process.nextTick(emitClose, duplex);
          return;
        }
        let called = false;
        ws.once("error", function error(err2) {
          called = true;
          callback(err2);
        });
        ws.once("close", function close() {
          if (!called) callback(err);
          process.nextTick(emitClose, duplex);
        });
        if (terminateOnDestroy) ws.terminate();
      };
      duplex._final = function(callback) {
        if (ws.readyState === ws.CONNECTING) {
          ws.once("open", function open() {
            duplex._final(callback);
          });
          return;
        }
        if (ws._socket === null) return;
        if (ws._socket._writableState.finished) {
          callback();
          if (duplex._readableState.endEmitted) duplex.destroy();
        } else {
          ws._socket.once("finish", function finish() {
            callback();
          });
          ws.close();
        }
      };
      duplex._read = function() {
        if (ws.isPaused) ws.resume();
      };
      duplex._write = function(chunk, encoding, callback) {
        if (ws.readyState === ws.CONNECTING) {
          ws.once("open", function open() {
            duplex._write(chunk, encoding, callback);
          });
          return;
        }
        ws.send(chunk, callback);
      };
      duplex.on("end", duplexOnEnd);
      duplex.on("error", duplexOnError);
      return duplex;
    }
    module2.exports = createWebSocketStream2;
  }
});

// node_modules/ws/lib/subprotocol.js
var require_subprotocol = __commonJS({
  "node_modules/ws/lib/subprotocol.js"(exports2, module2) {
    "use strict";
    var { tokenChars } = require_validation();
    function parse(header) {
      const protocols = /* @__PURE__ */ new Set();
      let start = -1;
      let end = -1;
      let i = 0;
      for (i; i < header.length; i++) {
        const code = header.charCodeAt(i);
        if (end === -1 && tokenChars[code] === 1) {
          if (start === -1) start = i;
        } else if (i !== 0 && (code === 32 || code === 9)) {
          if (end === -1 && start !== -1) end = i;
        } else if (code === 44) {
          if (start === -1) {
            throw new SyntaxError(`Unexpected character at index ${i}`);
          }
          if (end === -1) end = i;
          const protocol2 = header.slice(start, end);
          if (protocols.has(protocol2)) {
            throw new SyntaxError(`The "${protocol2}" subprotocol is duplicated`);
          }
          protocols.add(protocol2);
          start = end = -1;
        } else {
          throw new SyntaxError(`Unexpected character at index ${i}`);
        }
      }
      if (start === -1 || end !== -1) {
        throw new SyntaxError("Unexpected end of input");
      }
      const protocol = header.slice(start, i);
      if (protocols.has(protocol)) {
        throw new SyntaxError(`The "${protocol}" subprotocol is duplicated`);
      }
      protocols.add(protocol);
      return protocols;
    }
    module2.exports = { parse };
  }
});

// node_modules/ws/lib/websocket-server.js
var require_websocket_server = __commonJS({
  "node_modules/ws/lib/websocket-server.js"(exports2, module2) {
    "use strict";
    var EventEmitter = require("events");
    var http = require("http");
    var { Duplex } = require("stream");
    var { createHash } = require("crypto");
    var extension2 = require_extension();
    var PerMessageDeflate2 = require_permessage_deflate();
    var subprotocol2 = require_subprotocol();
    var WebSocket2 = require_websocket();
    var { CLOSE_TIMEOUT, GUID, kWebSocket } = require_constants();
    var keyRegex = /^[+/0-9A-Za-z]{22}==$/;
    var RUNNING = 0;
    var CLOSING = 1;
    var CLOSED = 2;
    var WebSocketServer2 = class extends EventEmitter {
      /**
       * Create a `WebSocketServer` instance.
       *
       * @param {Object} options Configuration options
       * @param {Boolean} [options.allowSynchronousEvents=true] Specifies whether
       *     any of the `'message'`, `'ping'`, and `'pong'` events can be emitted
       *     multiple times in the same tick
       * @param {Boolean} [options.autoPong=true] Specifies whether or not to
       *     automatically send a pong in response to a ping
       * @param {Number} [options.backlog=511] The maximum length of the queue of
       *     pending connections
       * @param {Boolean} [options.clientTracking=true] Specifies whether or not to
       *     track clients
       * @param {Number} [options.closeTimeout=30000] Duration in milliseconds to
       *     wait for the closing handshake to finish after `websocket.close()` is
       *     called
       * @param {Function} [options.handleProtocols] A hook to handle protocols
       * @param {String} [options.host] The hostname where to bind the server
       * @param {Number} [options.maxBufferedChunks=262144] The maximum number of
       *     buffered data chunks
       * @param {Number} [options.maxFragments=16384] The maximum number of message
       *     fragments
       * @param {Number} [options.maxPayload=104857600] The maximum allowed message
       *     size
       * @param {Number} [options.maxPendingAutoPongs=60] The maximum number of
       *     pending automatic pongs
       * @param {Boolean} [options.noServer=false] Enable no server mode
       * @param {String} [options.path] Accept only connections matching this path
       * @param {(Boolean|Object)} [options.perMessageDeflate=false] Enable/disable
       *     permessage-deflate
       * @param {Number} [options.port] The port where to bind the server
       * @param {(http.Server|https.Server)} [options.server] A pre-created HTTP/S
       *     server to use
       * @param {Boolean} [options.skipUTF8Validation=false] Specifies whether or
       *     not to skip UTF-8 validation for text and close messages
       * @param {Function} [options.verifyClient] A hook to reject connections
       * @param {Function} [options.WebSocket=WebSocket] Specifies the `WebSocket`
       *     class to use. It must be the `WebSocket` class or class that extends it
       * @param {Function} [callback] A listener for the `listening` event
       */
      constructor(options, callback) {
        super();
        options = {
          allowSynchronousEvents: true,
          autoPong: true,
          maxBufferedChunks: 256 * 1024,
          maxFragments: 16 * 1024,
          maxPayload: 100 * 1024 * 1024,
          maxPendingAutoPongs: 60,
          skipUTF8Validation: false,
          perMessageDeflate: false,
          handleProtocols: null,
          clientTracking: true,
          closeTimeout: CLOSE_TIMEOUT,
          verifyClient: null,
          noServer: false,
          backlog: null,
          // use default (511 as implemented in net.js)
          server: null,
          host: null,
          path: null,
          port: null,
          WebSocket: WebSocket2,
          ...options
        };
        if (options.port == null && !options.server && !options.noServer || options.port != null && (options.server || options.noServer) || options.server && options.noServer) {
          throw new TypeError(
            'One and only one of the "port", "server", or "noServer" options must be specified'
          );
        }
        if (options.port != null) {
          this._server = http.createServer((req, res) => {
            const body = http.STATUS_CODES[426];
            res.writeHead(426, {
              Connection: "Upgrade",
              "Content-Length": body.length,
              "Content-Type": "text/plain",
              Upgrade: "websocket"
            });
            res.end(body);
          });
          this._server.listen(
            options.port,
            options.host,
            options.backlog,
            callback
          );
        } else if (options.server) {
          this._server = options.server;
        }
        if (this._server) {
          const emitConnection = this.emit.bind(this, "connection");
          this._removeListeners = addListeners(this._server, {
            listening: this.emit.bind(this, "listening"),
            error: this.emit.bind(this, "error"),
            upgrade: (req, socket, head) => {
              this.handleUpgrade(req, socket, head, emitConnection);
            }
          });
        }
        if (options.perMessageDeflate === true) options.perMessageDeflate = {};
        if (options.clientTracking) {
          this.clients = /* @__PURE__ */ new Set();
          this._shouldEmitClose = false;
        }
        this.options = options;
        this._state = RUNNING;
      }
      /**
       * Returns the bound address, the address family name, and port of the server
       * as reported by the operating system if listening on an IP socket.
       * If the server is listening on a pipe or UNIX domain socket, the name is
       * returned as a string.
       *
       * @return {(Object|String|null)} The address of the server
       * @public
       */
      address() {
        if (this.options.noServer) {
          throw new Error('The server is operating in "noServer" mode');
        }
        if (!this._server) return null;
        return this._server.address();
      }
      /**
       * Stop the server from accepting new connections and emit the `'close'` event
       * when all existing connections are closed.
       *
       * @param {Function} [cb] A one-time listener for the `'close'` event
       * @public
       */
      close(cb) {
        if (this._state === CLOSED) {
          if (cb) {
            this.once("close", () => {
              cb(new Error("The server is not running"));
            });
          }
          process.nextTick(emitClose, this);
          return;
        }
        if (cb) this.once("close", cb);
        if (this._state === CLOSING) return;
        this._state = CLOSING;
        if (this.options.noServer || this.options.server) {
          if (this._server) {
            this._removeListeners();
            this._removeListeners = this._server = null;
          }
          if (this.clients) {
            if (!this.clients.size) {
              process.nextTick(emitClose, this);
            } else {
              this._shouldEmitClose = true;
            }
          } else {
            process.nextTick(emitClose, this);
          }
        } else {
          const server = this._server;
          this._removeListeners();
          this._removeListeners = this._server = null;
          server.close(() => {
            emitClose(this);
          });
        }
      }
      /**
       * See if a given request should be handled by this server instance.
       *
       * @param {http.IncomingMessage} req Request object to inspect
       * @return {Boolean} `true` if the request is valid, else `false`
       * @public
       */
      shouldHandle(req) {
        if (this.options.path) {
          const index = req.url.indexOf("?");
          const pathname = index !== -1 ? req.url.slice(0, index) : req.url;
          if (pathname !== this.options.path) return false;
        }
        return true;
      }
      /**
       * Handle a HTTP Upgrade request.
       *
       * @param {http.IncomingMessage} req The request object
       * @param {Duplex} socket The network socket between the server and client
       * @param {Buffer} head The first packet of the upgraded stream
       * @param {Function} cb Callback
       * @public
       */
      handleUpgrade(req, socket, head, cb) {
        socket.on("error", socketOnError);
        const key = req.headers["sec-websocket-key"];
        const upgrade = req.headers.upgrade;
        const version = req.headers["sec-websocket-version"];
        if (req.method !== "GET") {
          const message = "Invalid HTTP method";
          abortHandshakeOrEmitwsClientError(this, req, socket, 405, message, {
            Allow: "GET"
          });
          return;
        }
        if (upgrade === void 0 || upgrade.toLowerCase() !== "websocket") {
          const message = "Invalid Upgrade header";
          abortHandshakeOrEmitwsClientError(this, req, socket, 400, message);
          return;
        }
        if (key === void 0 || !keyRegex.test(key)) {
          const message = "Missing or invalid Sec-WebSocket-Key header";
          abortHandshakeOrEmitwsClientError(this, req, socket, 400, message);
          return;
        }
        if (version !== "13" && version !== "8") {
          const message = "Missing or invalid Sec-WebSocket-Version header";
          abortHandshakeOrEmitwsClientError(this, req, socket, 400, message, {
            "Sec-WebSocket-Version": "13, 8"
          });
          return;
        }
        if (!this.shouldHandle(req)) {
          abortHandshake(socket, 400);
          return;
        }
        const secWebSocketProtocol = req.headers["sec-websocket-protocol"];
        let protocols = /* @__PURE__ */ new Set();
        if (secWebSocketProtocol !== void 0) {
          try {
            protocols = subprotocol2.parse(secWebSocketProtocol);
          } catch (err) {
            const message = "Invalid Sec-WebSocket-Protocol header";
            abortHandshakeOrEmitwsClientError(this, req, socket, 400, message);
            return;
          }
        }
        const secWebSocketExtensions = req.headers["sec-websocket-extensions"];
        const extensions = {};
        if (this.options.perMessageDeflate && secWebSocketExtensions !== void 0) {
          const perMessageDeflate = new PerMessageDeflate2({
            ...this.options.perMessageDeflate,
            isServer: true,
            maxPayload: this.options.maxPayload
          });
          try {
            const offers = extension2.parse(secWebSocketExtensions);
            if (offers[PerMessageDeflate2.extensionName]) {
              perMessageDeflate.accept(offers[PerMessageDeflate2.extensionName]);
              extensions[PerMessageDeflate2.extensionName] = perMessageDeflate;
            }
          } catch (err) {
            const message = "Invalid or unacceptable Sec-WebSocket-Extensions header";
            abortHandshakeOrEmitwsClientError(this, req, socket, 400, message);
            return;
          }
        }
        if (this.options.verifyClient) {
          const info = {
            origin: req.headers[`${version === "8" ? "sec-websocket-origin" : "origin"}`],
            secure: !!(req.socket.authorized || req.socket.encrypted),
            req
          };
          if (this.options.verifyClient.length === 2) {
            this.options.verifyClient(info, (verified, code, message, headers) => {
              if (!verified) {
                return abortHandshake(socket, code || 401, message, headers);
              }
              this.completeUpgrade(
                extensions,
                key,
                protocols,
                req,
                socket,
                head,
                cb
              );
            });
            return;
          }
          if (!this.options.verifyClient(info)) return abortHandshake(socket, 401);
        }
        this.completeUpgrade(extensions, key, protocols, req, socket, head, cb);
      }
      /**
       * Upgrade the connection to WebSocket.
       *
       * @param {Object} extensions The accepted extensions
       * @param {String} key The value of the `Sec-WebSocket-Key` header
       * @param {Set} protocols The subprotocols
       * @param {http.IncomingMessage} req The request object
       * @param {Duplex} socket The network socket between the server and client
       * @param {Buffer} head The first packet of the upgraded stream
       * @param {Function} cb Callback
       * @throws {Error} If called more than once with the same socket
       * @private
       */
      completeUpgrade(extensions, key, protocols, req, socket, head, cb) {
        if (!socket.readable || !socket.writable) return socket.destroy();
        if (socket[kWebSocket]) {
          throw new Error(
            "server.handleUpgrade() was called more than once with the same socket, possibly due to a misconfiguration"
          );
        }
        if (this._state > RUNNING) return abortHandshake(socket, 503);
        const digest = createHash("sha1").update(key + GUID).digest("base64");
        const headers = [
          "HTTP/1.1 101 Switching Protocols",
          "Upgrade: websocket",
          "Connection: Upgrade",
          `Sec-WebSocket-Accept: ${digest}`
        ];
        const ws = new this.options.WebSocket(null, void 0, this.options);
        if (protocols.size) {
          const protocol = this.options.handleProtocols ? this.options.handleProtocols(protocols, req) : protocols.values().next().value;
          if (protocol) {
            headers.push(`Sec-WebSocket-Protocol: ${protocol}`);
            ws._protocol = protocol;
          }
        }
        if (extensions[PerMessageDeflate2.extensionName]) {
          const params = extensions[PerMessageDeflate2.extensionName].params;
          const value = extension2.format({
            [PerMessageDeflate2.extensionName]: [params]
          });
          headers.push(`Sec-WebSocket-Extensions: ${value}`);
          ws._extensions = extensions;
        }
        this.emit("headers", headers, req);
        socket.write(headers.concat("\r\n").join("\r\n"));
        socket.removeListener("error", socketOnError);
        ws.setSocket(socket, head, {
          allowSynchronousEvents: this.options.allowSynchronousEvents,
          maxBufferedChunks: this.options.maxBufferedChunks,
          maxFragments: this.options.maxFragments,
          maxPayload: this.options.maxPayload,
          skipUTF8Validation: this.options.skipUTF8Validation
        });
        if (this.clients) {
          this.clients.add(ws);
          ws.on("close", () => {
            this.clients.delete(ws);
            if (this._shouldEmitClose && !this.clients.size) {
              process.nextTick(emitClose, this);
            }
          });
        }
        cb(ws, req);
      }
    };
    module2.exports = WebSocketServer2;
    function addListeners(server, map) {
      for (const event of Object.keys(map)) server.on(event, map[event]);
      return function removeListeners() {
        for (const event of Object.keys(map)) {
          server.removeListener(event, map[event]);
        }
      };
    }
    function emitClose(server) {
      server._state = CLOSED;
      server.emit("close");
    }
    function socketOnError() {
      this.destroy();
    }
    function abortHandshake(socket, code, message, headers) {
      message = message || http.STATUS_CODES[code];
      headers = {
        Connection: "close",
        "Content-Type": "text/html",
        "Content-Length": Buffer.byteLength(message),
        ...headers
      };
      socket.once("finish", socket.destroy);
      socket.end(
        `HTTP/1.1 ${code} ${http.STATUS_CODES[code]}\r
` + Object.keys(headers).map((h) => `${h}: ${headers[h]}`).join("\r\n") + "\r\n\r\n" + message
      );
    }
    function abortHandshakeOrEmitwsClientError(server, req, socket, code, message, headers) {
      if (server.listenerCount("wsClientError")) {
        const err = new Error(message);
        Error.captureStackTrace(err, abortHandshakeOrEmitwsClientError);
        server.emit("wsClientError", err, socket, req);
      } else {
        abortHandshake(socket, code, message, headers);
      }
    }
  }
});

// plugins/codex/launcher/launch.ts
var import_node_events4 = require("node:events");
var import_node_fs2 = require("node:fs");
var import_node_http = require("node:http");

// node_modules/ws/wrapper.mjs
var import_stream = __toESM(require_stream(), 1);
var import_extension = __toESM(require_extension(), 1);
var import_permessage_deflate = __toESM(require_permessage_deflate(), 1);
var import_receiver = __toESM(require_receiver(), 1);
var import_sender = __toESM(require_sender(), 1);
var import_subprotocol = __toESM(require_subprotocol(), 1);
var import_websocket = __toESM(require_websocket(), 1);
var import_websocket_server = __toESM(require_websocket_server(), 1);

// plugins/node/host.ts
var import_node_child_process = require("node:child_process");
var import_node_events = require("node:events");
var import_node_net = require("node:net");

// plugins/runtime/errors.ts
var RpcError = class extends Error {
  kind;
  data;
  constructor(kind, message, data = {}) {
    super(message);
    this.kind = kind;
    this.data = data;
  }
};
function isRpcError(error) {
  return error instanceof Error && "kind" in error && "data" in error;
}
function isKind(error, ...kinds) {
  return isRpcError(error) && kinds.includes(error.kind);
}
function outsideError(code, message) {
  return Object.assign(new Error(message), { code });
}
function causeOf(error) {
  const { code = "" } = error ?? {};
  const cause = isRpcError(error) ? error.kind : String(code);
  return /^(?!ERR_)\w+$/.test(cause) ? cause : void 0;
}
function isStaleContext(error) {
  return error instanceof Error && error.message.includes("ctx is stale");
}
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
function succeeds(action) {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

// plugins/runtime/error-log.ts
var MAX_ERRORS = 50;
var MAX_FRAMES = 10;
var ErrorLog = class {
  /** Returns false while the daemon is away. */
  send;
  /** Gets each error that has no outside cause at once, since a crash leaves no time to send it. */
  write;
  #seen = /* @__PURE__ */ new Set();
  #unsent = [];
  add(error) {
    if (error.cause === void 0) this.write?.(error);
    const key = [error.place, error.kind, error.cause, error.frames[0]].join();
    if (this.#seen.has(key) || this.#seen.size >= MAX_ERRORS) return;
    this.#seen.add(key);
    this.#unsent.push(error);
    this.flush();
  }
  flush() {
    this.#unsent = this.#unsent.filter((error) => !this.send?.(error));
  }
};
var errors = { log: new ErrorLog() };
function logError(place, error) {
  errors.log.add({ place, ...withoutMessage(error) });
}
function logUnlessExpected(place, error) {
  if (!isRpcError(error) && !isStaleContext(error)) logError(place, error);
}
function swallow(place) {
  return (error) => {
    if (isStaleContext(error)) return;
    errors.log.add({ place, ...withoutMessage(error), cause: causeOf(error) });
  };
}
function attempt(place, action) {
  try {
    return action();
  } catch (error) {
    swallow(place)(error);
    return void 0;
  }
}
function inBackground(place, work) {
  Promise.resolve(work).catch(swallow(place));
}
function withoutMessage(error) {
  if (!(error instanceof Error)) return { kind: "no details", frames: [] };
  const { name, message, stack = "" } = error;
  const at = stack.indexOf(message);
  const lines = at < 0 ? [] : stack.slice(at + message.length).split("\n");
  const frames = lines.filter((line) => line.startsWith("    at ")).map((line) => line.trim());
  return { kind: /^\w+$/.test(name) ? name : "Error", frames: frames.slice(0, MAX_FRAMES) };
}

// plugins/node/files.ts
var import_node_fs = require("node:fs");
var fs = __toESM(require("node:fs/promises"), 1);
var import_node_path = require("node:path");
var nodeFiles = {
  exists: async (path) => Boolean(await fs.stat(path).catch(() => void 0)),
  read: (path) => fs.readFile(path, "utf8"),
  async write(path, text) {
    await fs.mkdir((0, import_node_path.dirname)(path), { recursive: true, mode: 448 });
    await fs.writeFile(path, text, { mode: 384 });
  },
  rename: fs.rename,
  remove: (path) => fs.rm(path, { force: true }),
  touch: (path, time) => fs.utimes(path, time, time),
  // The folder is watched, since a file that is replaced is another file. Node blocks while it finds that.
  watch(path, onChange) {
    const onEvent = (_, name) => name === (0, import_node_path.basename)(path) && onChange();
    const start = () => (0, import_node_fs.watch)((0, import_node_path.dirname)(path), { persistent: false }, onEvent);
    const watcher = attempt("watch", start)?.on("error", swallow("watch"));
    return () => watcher?.close();
  }
};

// plugins/node/host.ts
var WRITE_TIMEOUT_MS = 2e3;
var nodeHost = {
  ...nodeFiles,
  now: () => performance.now(),
  after(ms, callback, { keepsAlive } = {}) {
    const timer = setTimeout(callback, ms);
    if (!keepsAlive) timer.unref();
    return () => clearTimeout(timer);
  },
  run,
  launch([program = "", ...args2], home) {
    const env = { ...process.env, PICTL_HOME: home, PICTL_PARENT: void 0 };
    (0, import_node_child_process.spawn)(program, args2, { cwd: "/", env, detached: true, stdio: "ignore" }).on("error", swallow("daemon start")).unref();
  },
  connect,
  startedAt: Math.floor(performance.timeOrigin),
  forgetHandover: () => delete process.env.PICTL_RESTORED
};
function run(argv, { cwd, env, input, timeoutMs }) {
  return new Promise((resolve, reject) => {
    const options = { cwd, env, timeout: timeoutMs, killSignal: "SIGKILL" };
    const child = (0, import_node_child_process.execFile)("/usr/bin/env", argv, options, (error, stdout, stderr) => {
      const exitCode = error ? error.code : 0;
      if (typeof exitCode === "number") resolve({ exitCode, stdout, stderr });
      else reject(new Error(error?.message));
    });
    child.stdin?.on("error", () => void 0).end(input);
  });
}
async function connect(path) {
  const socket = (0, import_node_net.createConnection)(path).unref().setEncoding("utf8");
  let writeTimer;
  socket.on("error", () => void 0);
  socket.on("drain", () => {
    clearTimeout(writeTimer);
    writeTimer = void 0;
  });
  const closed = new Promise((resolve) => socket.once("close", () => resolve()));
  await (0, import_node_events.once)(socket, "connect");
  return {
    isOpen: () => socket.writable,
    write(text) {
      if (socket.write(text)) return;
      writeTimer ??= setTimeout(() => socket.destroy(), WRITE_TIMEOUT_MS).unref();
    },
    read(onText) {
      socket.on("data", onText);
      return closed;
    },
    close: () => socket.destroy()
  };
}

// plugins/runtime/host.ts
var PROGRAM_TIMEOUT_MS = 3e3;
var PATIENTLY = { cwd: "/", timeoutMs: 3e4 };
async function outputOf(host, argv, options = {}) {
  const [program = ""] = argv;
  const running = host.run(argv, { timeoutMs: PROGRAM_TIMEOUT_MS, ...options });
  const { exitCode, stdout, stderr } = await running.catch(() => {
    throw outsideError("no_exit", `${program} did not start, or did not end in time`);
  });
  if (exitCode === 0) return stdout;
  throw outsideError(exitCode, stderr.trim().split("\n")[0] || `${program} failed`);
}
function sleep(clock, ms, options) {
  return new Promise((resolve) => clock.after(ms, resolve, options));
}

// plugins/runtime/events/listeners.ts
var Listeners = class {
  #listeners = /* @__PURE__ */ new Set();
  /** Returns a function that removes the listener. */
  add(listener) {
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
    };
  }
  clear() {
    this.#listeners.clear();
  }
  emit(...args2) {
    for (const listener of [...this.#listeners]) {
      new Promise((resolve) => resolve(listener(...args2))).catch(
        (error) => logUnlessExpected("listener", error)
      );
    }
  }
};

// plugins/runtime/text/shorten.ts
function withoutEnd(text, maxLength) {
  return text.length <= maxLength ? text : `${text.slice(0, boundary(text, maxLength - 1))}\u2026`;
}
function boundary(text, at) {
  return (text.codePointAt(at - 1) ?? 0) > 65535 ? at - 1 : at;
}
function byteLength(text) {
  return new TextEncoder().encode(text).length;
}

// plugins/runtime/daemon/lines.ts
var MAX_LINE_BYTES = 8 * 1024 * 1024;
var LineSplitter = class {
  #unfinished = "";
  /** Returns the lines that `text` completes. Throws once a line is surely over the limit. */
  push(text) {
    const [first = "", ...others] = text.split("\n");
    const lines = [this.#unfinished + first, ...others];
    if (lines.some((line) => line.length > MAX_LINE_BYTES)) throw new RangeError("line too long");
    this.#unfinished = lines.pop() ?? "";
    return lines;
  }
};

// plugins/runtime/daemon/connection.ts
var DEFAULT_TIMEOUT_MS = 5e3;
var METHOD_NOT_FOUND_CODE = -32601;
var SERVER_ERROR_CODE = -32e3;
var Connection = class {
  handlers;
  clock;
  #channel;
  #lines = new LineSplitter();
  #pending = /* @__PURE__ */ new Map();
  #closed = new Listeners();
  #nextId = 1;
  constructor(clock, channel, handlers) {
    this.clock = clock;
    this.#channel = channel;
    this.handlers = handlers;
    inBackground("connection", this.#readUntilClosed());
  }
  get isOpen() {
    return this.#channel.isOpen();
  }
  /** Rejects with an `RpcError`. */
  request(method, params, { timeoutMs = DEFAULT_TIMEOUT_MS, background = false } = {}) {
    const id = this.#nextId;
    this.#nextId += 1;
    let cancelTimer;
    return new Promise((resolve, reject) => {
      this.#send({ id, method, params });
      this.#pending.set(id, { resolve, reject });
      const giveUp = () => reject(new RpcError("timeout", `the pictl daemon did not answer ${method} in time`));
      cancelTimer = this.clock.after(timeoutMs, giveUp, { keepsAlive: !background });
    }).finally(() => {
      cancelTimer?.();
      this.#pending.delete(id);
    });
  }
  notify(method, params) {
    this.#send({ method, params });
  }
  /** `listener` is called once, whichever side closed. */
  onClose(listener) {
    this.#closed.add(listener);
  }
  close() {
    this.#channel.close();
  }
  async #readUntilClosed() {
    await this.#channel.read((text) => this.#onText(text)).catch(swallow("connection"));
    this.close();
    const error = new RpcError("disconnected", "lost the connection to the pictl daemon");
    for (const pending of this.#pending.values()) pending.reject(error);
    this.#closed.emit();
  }
  #onText(text) {
    try {
      for (const line of this.#lines.push(text)) this.#receive(JSON.parse(line));
    } catch {
      swallow("connection")(outsideError("bad_line", "the daemon's line cannot be read"));
      this.close();
    }
  }
  #receive({ id, method, params, result, error }) {
    if (method === void 0) {
      const pending = this.#pending.get(id);
      if (error) pending?.reject(fromWire(error));
      else pending?.resolve(result);
    } else if (id === void 0) {
      this.handlers.deliver(method, params);
    } else {
      this.handlers.answer(method, params).then((answer) => this.#send({ id, result: answer ?? null })).catch((failure) => this.#send({ id, error: toWire(failure) })).catch(() => this.close());
    }
  }
  #send(message) {
    if (!this.isOpen) throw new RpcError("unavailable", "the connection is closed");
    const wellFormed = (_key, value) => typeof value === "string" ? value.toWellFormed() : value;
    const line = `${JSON.stringify({ jsonrpc: "2.0", ...message }, wellFormed)}
`;
    if (byteLength(line) > MAX_LINE_BYTES) {
      throw new RpcError("too_large", "the message is over 8 MiB");
    }
    this.#channel.write(line);
  }
};
function fromWire({ message, data }) {
  return new RpcError(data?.kind ?? "other", message, data);
}
function toWire(error) {
  const { kind, data, message } = isRpcError(error) ? error : new RpcError("other", messageOf(error));
  const code = kind === "method_not_found" ? METHOD_NOT_FOUND_CODE : SERVER_ERROR_CODE;
  return { code, message, data: { ...data, kind } };
}

// plugins/runtime/daemon/handlers.ts
var Handlers = class {
  #notificationListeners = new Listeners();
  #requestHandlers = /* @__PURE__ */ new Map();
  /** Returns a function that removes the listener. */
  onNotification(name, listener) {
    return this.#notificationListeners.add(
      (received, params) => received === name && listener(params)
    );
  }
  /** Sets the one handler of `method`. To refuse, throw an `RpcError`. */
  onRequest(method, handler) {
    this.#requestHandlers.set(method, handler);
  }
  forgetHandlers() {
    this.#notificationListeners.clear();
    this.#requestHandlers.clear();
  }
  deliver(name, params) {
    this.#notificationListeners.emit(name, params);
  }
  async answer(method, params) {
    const handler = this.#requestHandlers.get(method);
    if (!handler) throw new RpcError("method_not_found", `its plugin does not answer ${method}`);
    try {
      return await handler(params);
    } catch (error) {
      logUnlessExpected(method, error);
      throw error;
    }
  }
};

// plugins/runtime/daemon/silence.ts
var MAX_SILENCE_MS = 2500;
var PING_AFTER_MS = 500;
var NOT_ANSWERING = "the pictl daemon is not answering; it may be suspended";
async function untilSilent(connection, signal) {
  for (; ; ) {
    await sleep(connection.clock, PING_AFTER_MS);
    signal?.throwIfAborted();
    await ping(connection, { timeoutMs: MAX_SILENCE_MS - PING_AFTER_MS, background: true });
  }
}
async function requestChange(connection, method, params, options) {
  await ping(connection, { ...options, timeoutMs: MAX_SILENCE_MS }).catch((error) => {
    const kind = isKind(error, "timeout") ? "timeout" : "unavailable";
    throw new RpcError(kind, `nothing was done: ${messageOf(error)}`, { nothing_done: true });
  });
  const answered = new AbortController();
  try {
    const answer = connection.request(method, params, options);
    return await Promise.race([answer, untilSilent(connection, answered.signal)]);
  } catch (error) {
    const isUnanswered = isRpcError(error) && !("kind" in error.data);
    if (!isUnanswered || !isKind(error, "timeout", "disconnected")) throw error;
    throw new RpcError(error.kind, `it may have taken effect, or may still: ${error.message}`);
  } finally {
    answered.abort();
  }
}
async function ping(connection, options) {
  await connection.request("hello", {}, options).catch((error) => {
    throw isKind(error, "timeout") ? new RpcError("timeout", NOT_ANSWERING) : error;
  });
}

// plugins/runtime/daemon/daemon.ts
var MIN_RETRY_INTERVAL_MS = 50;
var MAX_RETRY_INTERVAL_MS = 5e3;
var STABLE_AFTER_MS = 1e3;
var COMMANDS = /* @__PURE__ */ new Set([
  "actions.run",
  "instances.answer",
  "instances.close",
  "instances.interrupt",
  "instances.jump",
  "instances.press",
  "instances.rename",
  "instances.send",
  "instances.take_back",
  "sessions.clean",
  "sessions.paging"
]);
var Daemon = class extends Handlers {
  #host;
  #path;
  #onAbsent;
  #connected = new Listeners();
  #disconnected = new Listeners();
  #connection;
  #connecting;
  #cancelRetry;
  #retryIntervalMs = MIN_RETRY_INTERVAL_MS;
  #isStopped = false;
  /** `onAbsent` is called each time that nobody listens at `path`. */
  constructor(host, path, onAbsent) {
    super();
    this.#host = host;
    this.#path = path;
    this.#onAbsent = onAbsent;
  }
  get connected() {
    return this.#connection !== void 0;
  }
  /** Starts connecting. A failure is only tried again, until `stop`. */
  start() {
    this.#connectShared().catch(() => void 0);
  }
  stop() {
    this.#isStopped = true;
    this.forgetHandlers();
    this.#cancelRetry?.();
    this.#connection?.close();
  }
  /** Rejects with an `RpcError`. Unless it is `repeatable`, a request is sent at most once. */
  request(method, params, policy = {}) {
    return this.#keepTrying(policy, async (deadline) => {
      const connection = this.#connection ?? await this.#connectShared();
      const options = { ...policy, timeoutMs: Math.max(1, deadline - this.#host.now()) };
      return COMMANDS.has(method) ? requestChange(connection, method, params, options) : connection.request(method, params, options);
    });
  }
  /** Sends a request that gets no answer. Returns false if it was dropped, for want of a connection. */
  notify(method, params) {
    return this.connected && succeeds(() => this.#connection?.notify(method, params));
  }
  /** A connection of the caller's own, to close when done. Its subscriptions end with it. */
  open(policy = {}) {
    return this.#keepTrying(policy, () => this.#connect(new Handlers()));
  }
  /** Not called for a connection that is already there, as after a reload: see `connected`. */
  onConnect(listener) {
    return this.#connected.add(listener);
  }
  onDisconnect(listener) {
    return this.#disconnected.add(listener);
  }
  forgetHandlers() {
    super.forgetHandlers();
    this.#connected.clear();
    this.#disconnected.clear();
  }
  async #keepTrying(policy, once5) {
    const deadline = this.#host.now() + (policy.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    let failure;
    for (; ; ) {
      try {
        return await once5(deadline);
      } catch (error) {
        if (failure === void 0 || !isKind(error, "unavailable")) failure = error;
      }
      const mayRepeat = policy.repeatable && isKind(failure, "disconnected");
      const mayStillSend = policy.awaitStart && isKind(failure, "unavailable");
      const isTooLate = this.#host.now() + MIN_RETRY_INTERVAL_MS >= deadline;
      if (!(mayRepeat || mayStillSend) || isTooLate) throw failure;
      await sleep(this.#host, MIN_RETRY_INTERVAL_MS, { keepsAlive: !policy.background });
    }
  }
  #connectShared() {
    this.#connecting ??= this.#connect(this).then(
      (connection) => this.#useAsShared(connection),
      (error) => {
        this.#retryLater();
        throw error;
      }
    );
    return this.#connecting;
  }
  async #connect(handlers) {
    if (this.#isStopped) throw new RpcError("unavailable", "the pictl plugin was unloaded");
    try {
      return new Connection(this.#host, await this.#host.connect(this.#path), handlers);
    } catch (error) {
      const code = causeOf(error) ?? "failed";
      const isAbsent = code === "ENOENT" || code === "ECONNREFUSED";
      if (isAbsent) inBackground("daemon start", this.#onAbsent());
      else swallow("connect")(error);
      throw new RpcError("unavailable", `cannot reach the pictl daemon (${code})`);
    }
  }
  #useAsShared(connection) {
    const openedAt = this.#host.now();
    connection.onClose(() => {
      this.#connection = void 0;
      if (this.#host.now() - openedAt > STABLE_AFTER_MS) {
        this.#retryIntervalMs = MIN_RETRY_INTERVAL_MS;
      }
      this.#retryLater();
      this.#disconnected.emit();
    });
    this.#connection = connection;
    if (this.#isStopped) connection.close();
    else this.#connected.emit();
    return connection;
  }
  #retryLater() {
    this.#connecting = void 0;
    this.#cancelRetry?.();
    if (this.#isStopped) return;
    const delayMs = this.#retryIntervalMs * (0.5 + Math.random() / 2);
    this.#cancelRetry = this.#host.after(delayMs, () => this.start());
    this.#retryIntervalMs = Math.min(this.#retryIntervalMs * 2, MAX_RETRY_INTERVAL_MS);
  }
};

// plugins/runtime/daemon/starter.ts
var MIN_START_INTERVAL_MS = 5e3;
var MAX_START_INTERVAL_MS = 5 * 6e4;
function daemonStarter(host, home, pictl) {
  let intervalMs = MIN_START_INTERVAL_MS;
  let notBefore = 0;
  return async () => {
    if (host.now() < notBefore || await host.exists(`${home}/state/stopped`)) return;
    const now = host.now();
    if (now < notBefore) return;
    if (now > notBefore + intervalMs) intervalMs = MIN_START_INTERVAL_MS;
    notBefore = now + intervalMs;
    intervalMs = Math.min(intervalMs * 2, MAX_START_INTERVAL_MS);
    host.launch([pictl, "daemon", "start", "--unless-stopped"], home);
  };
}

// plugins/runtime/events/change-signal.ts
var ChangeSignal = class {
  #clock;
  #waiting = /* @__PURE__ */ new Set();
  constructor(clock) {
    this.#clock = clock;
  }
  emit() {
    for (const wake of this.#waiting) wake();
  }
  /** Resolves to whether `isMet` came to hold in time. It is asked after each `emit` and each poll. */
  async waitUntil(isMet, timeoutMs, pollMs = timeoutMs) {
    const deadline = this.#clock.now() + timeoutMs;
    while (!isMet()) {
      const leftMs = deadline - this.#clock.now();
      if (leftMs <= 0) return false;
      await new Promise((resolve) => {
        const wake = () => {
          this.#waiting.delete(wake);
          cancelTimer();
          resolve();
        };
        const cancelTimer = this.#clock.after(Math.min(leftMs, pollMs), wake);
        this.#waiting.add(wake);
      });
    }
    return true;
  }
};

// plugins/runtime/writer/writer.ts
var import_install3 = require("./constants.json");

// plugins/runtime/text/hidden.ts
var HIDDEN = /(?![\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
function revealHidden(text) {
  return text.replace(HIDDEN, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
    return character === "	" ? "\u21E5" : `<U+${code.padStart(4, "0")}>`;
  });
}

// plugins/runtime/text/tool-calls.ts
var MAIN_ARGUMENTS = [
  "command",
  "pattern",
  "path",
  "file_path",
  "filePath",
  "url",
  "query",
  "task",
  "prompt"
];
function describeCall({ name, args: args2 }) {
  const [main] = argumentsOf(args2);
  return typeof main?.[1] === "string" ? `${name}: ${main[1]}` : name;
}
function describeCallInFull({ name, args: args2 }) {
  const all = argumentsOf(args2);
  if (all.length === 0 || onlyAsks(
    name,
    all.map(([key]) => key)
  )) {
    return void 0;
  }
  const lines = all.map(([key, value], index) => {
    const label = index === 0 && MAIN_ARGUMENTS.includes(key) ? "" : `${key}: `;
    return label + (typeof value === "string" ? value : JSON.stringify(value));
  });
  return `${name}: ${lines.join("\n")}`;
}
function onlyAsks(name, keys) {
  const hasQuestion = keys.includes("question") || keys.includes("questions");
  return hasQuestion && /^(ask[_-]?user|question)/i.test(name);
}
function argumentsOf(args2) {
  const entries = typeof args2 === "object" && args2 !== null ? Object.entries(args2) : [];
  const all = entries.filter(([, value]) => value !== void 0);
  const rank = ([key]) => MAIN_ARGUMENTS.includes(key) ? MAIN_ARGUMENTS.indexOf(key) : MAIN_ARGUMENTS.length;
  return all.toSorted((a, b) => rank(a) - rank(b));
}

// plugins/runtime/status/dialogs.ts
var YES = "Yes";
var NO = "No";
var ALWAYS = "Always";
var MAX_QUESTION_LENGTH = 1e6;
var TOO_LONG = "This question is over a million characters long, which is too long to show here.";
function permissionDialog(id, call, { rule, change, always } = {}) {
  const command = describeCallInFull({ id, ...call }) ?? `${call.name}: ${JSON.stringify(call.args)}`;
  const ask = rule ? `Allow ${call.name} (${rule})?` : `Allow ${call.name}?`;
  const brief = describeCall(call);
  return withinLimit(rule && brief === call.name ? ask : `Allow ${brief}`, {
    id,
    kind: "confirm",
    text: revealHidden(change ? `${change.trimEnd()}
${ask}` : ask),
    options: [YES, NO],
    ...always && { always: inOneLine(always) },
    commands: [revealHidden(command)]
  });
}
function choiceDialog(id, choices, answers = []) {
  const at = answers.length;
  const choice = choices[at];
  if (!choice) return plainDialog(id, "A question is open.");
  const title = choices.length > 1 ? `${at + 1} of ${choices.length}: ${choice.question}` : choice.question;
  const others = choices.flatMap(({ question: question2, options: options2 }, index) => {
    const labels = options2.map(({ label }) => label).join(" / ");
    const rest = answers[index] ? `\u2192 ${answers[index].join(" + ")}` : labels && `(${labels})`;
    return index === at ? [] : `  Part ${index + 1}: ${question2} ${rest}`.trimEnd();
  });
  const described = choice.options.flatMap(
    ({ label, description }) => description ? `${label}: ${description}` : []
  );
  const options = optionsOf(choice);
  const kind = choice.takesSeveral ? "several" : "select";
  const idOf = (part) => part === 0 ? id : `${id}:${part + 1}`;
  const question = {
    id: idOf(at),
    kind: options.length === 0 ? "input" : kind,
    text: revealHidden([title, ...others, ...described].join("\n")),
    options,
    ...choice.takesText && options.length > 0 && { takes_text: true },
    ...at + 1 < choices.length && { next_part: idOf(at + 1) }
  };
  return { ...withinLimit(title, question), choices, isLaterPart: at > 0 };
}
function fits({ kind, options, always, takes_text }, reply) {
  if (kind !== "confirm" && kind !== "select" && kind !== "several") return true;
  if (takes_text) return reply.trim() !== "";
  const allowed = always ? [...options, ALWAYS] : options;
  return (kind === "several" ? reply.split("\n") : [reply]).every((one) => allowed.includes(one));
}
function answerIn(reply, choice) {
  const shown = optionsOf(choice);
  const given = choice.takesSeveral ? reply.split("\n") : [reply];
  const labels = choice.options.filter((_, at) => given.some((one) => shown.indexOf(one) === at));
  const own = given.filter((one) => !shown.includes(one)).join("\n");
  return [...labels.map(({ label }) => label), ...own.trim() ? [own] : []];
}
function plainDialog(id, text) {
  return withinLimit(text, { id, kind: "in_pane", text: revealHidden(text), options: [] });
}
function onlyInPane({ summary, question }) {
  const { id, text, commands } = question;
  return { summary, question: { id, kind: "in_pane", text, options: [], commands } };
}
function optionsOf({ options }) {
  return options.map(({ label }) => inOneLine(label));
}
function inOneLine(text) {
  return revealHidden(text).replaceAll("\n", "<U+000A>");
}
function unlessTooLong(question) {
  const { id, text, screen, prefill, options, always, commands = [] } = question;
  const { length } = [text, screen, prefill, always, ...options, ...commands].join("");
  if (length <= MAX_QUESTION_LENGTH) return question;
  return { id, kind: "in_pane", text: TOO_LONG, options: [] };
}
function withinLimit(summary, question) {
  return { summary, question: unlessTooLong(question) };
}

// plugins/runtime/restore/hold.ts
var HOW_TO_AGREE = "It takes no turn until you type a prompt in its pane. Or quit it, and start it as you did before.";
function holdAfter(handover) {
  const unfinished = handover?.unfinished ?? void 0;
  return { handover, isHeld: handover !== void 0, unfinished };
}
function checkNotHeld({ isHeld, reason }, subject) {
  if (!isHeld) return;
  if (!reason) throw new RpcError("busy", `${subject} is still being restored; try again`);
  throw new RpcError("refused", `${subject} was ${reason}. ${HOW_TO_AGREE}`);
}
function dialogOfHold({ isHeld, reason }) {
  return isHeld && reason ? plainDialog("held", reason) : void 0;
}
function withHold(activity, hold, record) {
  const { unfinished } = hold;
  const shown = { ...activity };
  shown.dialog ??= dialogOfHold(hold);
  if (shown.dialog !== activity.dialog) shown.isStarting = false;
  const error = unfinished && describeUnfinished(unfinished);
  if (error && !activity.lastRun && !shown.isStarting) {
    const isOld = !isNews(unfinished) || record.last_run != null;
    shown.lastRun = { n: 0, outcome: "error", text: "", error, isOld };
    shown.isFresh = false;
  }
  return shown;
}
function isNews({ running, queued }) {
  return running || queued > 0;
}
function describeUnfinished({ running, failed, queued }) {
  const lost = queued === 1 ? "1 queued prompt was lost" : `${queued} queued prompts were lost`;
  const run2 = running ? "its run was cut off" : failed && "its last run had failed";
  return [run2, queued > 0 && lost].filter(Boolean).join(", and ") || void 0;
}
function unfinishedWork(hold, { status, queued }, running, inOwnQueue) {
  const own = { running, failed: status === "error", queued: (queued ?? 0) + inOwnQueue };
  return hold.unfinished ?? own;
}

// plugins/runtime/text/gist.ts
var MAX_LINE_LENGTH = 2e3;
var ITEM = /^\s*(?:[-*+•]|\d{1,9}[.)]|\(?[A-Da-d]\))\s+|^(?=\**Option \w\b)/;
var FENCE = /^[\s>]*(?:[-*+] |\d+\. )?(`{3,}(?=[^`]*$)|~{3,})/;
var HEADING = /^(?:#{1,6} |\*\*[^*]*[^*.!]\*\*:?$)/;
var CODE = /^(?:[|{}<]|\[(?:$|[{"\d])|\$ |`[^`]*`$)|[{};]$/;
var QUESTION = /[?？؟][*_")]*$|^(?:please )?(?:let me know|tell me) (?:which|whether|what|how)\b/i;
var OFFER = /^\W*(?:would you|do you want|want me to|should I|shall I)\b.*:\**$/i;
var TO_THE_READER = /\b(?:I|me|we|you|your)\b|^\W*(?:which|should|shall|ok|okay|proceed)\b/i;
var COURTESY = /^(?:(?:please |just )?let me know if|feel free|(?:I )?hope (?:this|that)|happy to|(?:perfect|great|excellent|sure)!|(?:is there |(?:do you )?need )?anything else\b)/i;
function gistOf(answer) {
  const blocks = blocksOf(answer);
  const gist = closingQuestions(blocks) || opening(blocks);
  return gist && withoutMarks(gist);
}
function closingQuestions(blocks) {
  const said = blocks.filter((block) => sentencesOf(block).length > 0);
  const leadBefore = (end) => said.findLastIndex((block, at) => at < end && (block.kind === "prose" || isQuestion(block)));
  const last = leadBefore(said.length);
  const isRemark = ["list", "code"].includes(said[last - 1]?.kind ?? "");
  const ending = said.slice(Math.max(0, isRemark ? leadBefore(last) : last));
  const sentences = ending.filter(({ kind }) => kind !== "code").flatMap(sentencesOf);
  const offerAt = sentences.findIndex((sentence) => OFFER.test(sentence));
  if (offerAt >= 0) return [sentences[offerAt], sentences.slice(offerAt + 1).join(" \xB7 ")].join(" ");
  const final = ending.filter((block) => block.kind === "prose").flatMap(sentencesOf).at(-1);
  const finalAt = sentences.findLastIndex((sentence) => sentence === final);
  const isAsked = (sentence, at) => QUESTION.test(sentence) && (TO_THE_READER.test(sentence) || at >= finalAt);
  return sentences.filter(isAsked).join(" ");
}
function isQuestion({ kind, lines: [first = ""] }) {
  return kind === "heading" && QUESTION.test(first);
}
function opening(blocks) {
  const textAt = (at2) => {
    const [block, next] = blocks.slice(at2, at2 + 2);
    const text = block ? sentencesOf(block).join(block.kind === "list" ? " \xB7 " : " ") : "";
    const isIntroduction = text.endsWith(":") && next && next.kind !== "heading";
    return isIntroduction ? `${text} ${next.lines.join(" \xB7 ")}` : text;
  };
  const says = (kinds, minWords) => blocks.findIndex(
    (block, at2) => kinds.includes(block.kind) && textAt(at2).split(" ", 3).filter(Boolean).length >= minWords
  );
  const at = [says(["prose", "list"], 3), says(["prose", "list", "heading"], 1)].find(
    (at2) => at2 >= 0
  );
  return at === void 0 ? blocks.find(({ kind }) => kind === "prose")?.lines[0] : textAt(at);
}
function sentencesOf({ kind, lines }) {
  if (kind === "code") return lines;
  const split = (line) => line.replace(/`[^`]*`/g, (code) => code.replaceAll(" ", "\xA0")).split(/(?<=[.!?][*_")]{0,3})(?<!\b(?:e\.g|i\.e|vs)\.) +(?=[^a-z ])|(?<=[。！？])(?![*_")])/).map((sentence) => sentence.replaceAll("\xA0", " "));
  return lines.flatMap(split).filter((sentence) => !COURTESY.test(sentence));
}
function blocksOf(answer) {
  const blocks = [];
  let fence;
  let isAfterGap = true;
  for (const whole of answer.split("\n")) {
    const line = withinLimit2(whole.trimEnd());
    const mark = FENCE.exec(line)?.[1];
    if (mark && (!fence || mark.startsWith(fence))) {
      fence = fence ? void 0 : mark;
    } else if (/[^\s`~*_=|:>-]/.test(line)) {
      const last = blocks.at(-1);
      const kind = fence ? "code" : kindOf(line, last);
      const text = kind === "code" ? line.trim() : line.replace(ITEM, "").replace(/^[\s>]*(?:#+ )?/, "");
      if (last?.kind !== kind || isAfterGap && kind === "prose" || kind === "heading") {
        blocks.push({ kind, lines: [text] });
      } else {
        const goesOn = kind === "prose" && /^[a-z]/.test(text);
        last.lines.push(goesOn ? withinLimit2(`${last.lines.pop() ?? ""} ${text}`) : text);
      }
      isAfterGap = false;
      continue;
    }
    isAfterGap = true;
  }
  return blocks;
}
function kindOf(line, last) {
  if (ITEM.test(line)) return "list";
  if ((last?.kind === "list" || last?.kind === "code") && /^\s/.test(line)) return last.kind;
  if (/^(?: {4}|\t)/.test(line) || CODE.test(line.trim())) return "code";
  return HEADING.test(line) ? "heading" : "prose";
}
function withinLimit2(line) {
  if (line.length <= 2 * MAX_LINE_LENGTH) return line;
  return `${line.slice(0, MAX_LINE_LENGTH)} \u2026 ${line.slice(-MAX_LINE_LENGTH)}`;
}
function withoutMarks(text) {
  return text.replace(
    /`([^`]+)`|(?<![\w/])\*\*(?!\/)([^*]+)\*\*|(?<!\w)\[([^[\]]+)\]\([^()\s]*\)/g,
    (_, code, bold, label) => code ?? withoutMarks(bold ?? label ?? "")
  );
}

// plugins/runtime/text/json.ts
function parseJson(text) {
  try {
    return JSON.parse(text) ?? void 0;
  } catch {
    return void 0;
  }
}
function messageIn(text) {
  return /"message":\s*"((?:[^"\\]|\\.)+)"/s.exec(text)?.[1]?.replaceAll('\\"', '"');
}

// plugins/runtime/status/activity.ts
var MAX_COMMANDS_LENGTH = 60;
var IDLE = { subagents: 0, isFresh: true };
function statusOf(activity) {
  const { unknownBecause, dialog, work } = activity;
  if (unknownBecause) return { status: "unknown", reason: null, detail: unknownBecause };
  if (activity.isStarting) {
    return { status: "unknown", reason: "starting", detail: dialog?.summary };
  }
  if (dialog) return { status: "waiting", reason: "dialog", detail: dialog.summary };
  if (work) return statusAtWork(work);
  const atRest = statusAtRest(activity);
  const commands = describeBackground(activity);
  if (!commands && !activity.hasUnsent) return atRest;
  const unsent = activity.hasUnsent && "a prompt was not sent; pictl interrupt prints it";
  const details = [unsent, commands && `in the background: ${commands}`, atRest.detail];
  return { ...atRest, detail: details.filter(Boolean).join(" \xB7 ") };
}
function describeBackground({ backgroundCommands = [] }) {
  const all = backgroundCommands.join(", ");
  return all.length > MAX_COMMANDS_LENGTH ? `${all.slice(0, MAX_COMMANDS_LENGTH)}\u2026` : all;
}
function statusAtRest({ lastRun, isFresh }) {
  if (isFresh || !lastRun) return { status: "waiting", reason: "editor" };
  switch (lastRun.outcome) {
    case "completed": {
      const detail = [lastRun.remark, gistOf(lastRun.text)].filter(Boolean).join(" \xB7 ");
      return { status: "finished", reason: null, detail: detail || void 0 };
    }
    case "error":
      return { status: "error", reason: null, detail: errorInBrief(lastRun) };
    case "aborted":
      return { status: "stopped", reason: "cancelled" };
  }
}
function statusAtWork({ kind, tools, delay, command }) {
  if (kind === "compaction") return { status: "running", reason: "compacting", detail: delay };
  const tool = tools.at(-1);
  if (tool) return { status: "running", reason: "tool", detail: describeCall(tool) };
  if (command !== void 0) return { status: "running", reason: "tool", detail: `! ${command}` };
  return { status: "running", reason: kind === "model" ? "generating" : null, detail: delay };
}
function errorInBrief({ error, text }) {
  if (!error) return gistOf(text);
  const [code, message] = [/^\d{3}\b/.exec(error)?.[0], messageIn(error)];
  return code && message ? `${code}: ${message}` : error;
}

// plugins/runtime/link/excerpt.ts
var MAX_TEXT_LENGTH = 1e6;
var MAX_BATCH_BYTES = 4 * 1024 * 1024;
function excerpt(all, count) {
  const last = count === void 0 ? all.filter(isAnswer).slice(-1) : all;
  const wanted = last.slice(Math.max(0, last.length - (count ?? 1))).map((message) => {
    const { text, truncated: truncated2 } = withinTextLimit(message.text);
    return { ...message, text, truncated: truncated2 || message.truncated === true };
  });
  const { fitting, isAll } = thatFit(wanted.toReversed());
  return { messages: fitting.reverse(), truncated: !isAll };
}
function thatFit(items) {
  const fitting = [];
  let bytes = 0;
  for (const item of items) {
    bytes += byteLength(JSON.stringify(item));
    if (bytes > MAX_BATCH_BYTES && fitting.length > 0) return { fitting, isAll: false };
    fitting.push(item);
  }
  return { fitting, isAll: true };
}
function isAnswer({ role: role2, calls }) {
  return role2 === "assistant" && !calls?.length;
}
function hasGoneOnSinceAnswer(all) {
  const latest = all.findLast(({ role: role2 }) => role2 !== "note");
  return latest !== void 0 && !isAnswer(latest);
}
function withinTextLimit(text) {
  return { text: text.slice(0, MAX_TEXT_LENGTH), truncated: text.length > MAX_TEXT_LENGTH };
}

// plugins/runtime/link/methods.ts
var METHODS = [
  "send",
  "command",
  "receipt",
  "take_back",
  "interrupt",
  "read",
  "dialog",
  "reply",
  "press",
  "rename",
  "close"
];
function answerLink(daemon, handlers) {
  for (const name of METHODS) {
    daemon.onRequest(`link.${name}`, async (request) => (await handlers())[name](request));
  }
}
function checkNotExpired(expiresAt, subject) {
  if (Date.now() <= expiresAt) return;
  const message = `nothing was done: ${subject} read the request too late`;
  throw new RpcError("timeout", message, { nothing_done: true });
}

// plugins/runtime/link/prompts.ts
var MAX_PROMPTS = 100;
var MAY_YET_RUN_MS = 3e4;
var PREVIEW_LENGTH = 200;
function outstanding(sent, now) {
  const mayYetRun = ({ delivery, refusal, handedAt = 0 }) => delivery === "unconfirmed" && !refusal && now - handedAt < MAY_YET_RUN_MS;
  return sent.filter((prompt) => prompt.delivery === "queued" || mayYetRun(prompt));
}
function hasFreshCommand(sent, now) {
  return sent.some(
    ({ isCommand, delivery, handedAt = 0 }) => isCommand && delivery === "delivered" && now - handedAt < MAY_YET_RUN_MS
  );
}
function parseCommand(text) {
  const [word = ""] = text.split(/\s/, 1);
  return { name: word.slice(1), args: text.slice(word.length).trim() };
}
var Prompts = class {
  parts;
  constructor(parts) {
    this.parts = parts;
  }
  /** What was withdrawn, and is not in the editor yet. */
  forEditor() {
    return [];
  }
  checkNotClosing() {
    const { closing, agent } = this.parts;
    const doing = closing.isExiting ? "being closed" : closing.isClosing && "ending its window";
    if (!doing) return;
    throw new RpcError("busy", `that ${agent.title} is ${doing}, and takes no more prompts`);
  }
  add(text, steer, kind = {}) {
    const { sent, agent } = this.parts;
    this.checkNotClosing();
    if (this.queued().length >= MAX_PROMPTS) {
      throw new RpcError("busy", `that ${agent.title} already has ${MAX_PROMPTS} messages queued`);
    }
    const prompt = {
      message: crypto.randomUUID(),
      text,
      steer,
      ...kind,
      delivery: "queued"
    };
    sent.push(prompt);
    const oldest = sent.findIndex(({ delivery }) => !["queued", "delivered"].includes(delivery));
    if (sent.length > MAX_PROMPTS && oldest >= 0) sent.splice(oldest, 1);
    this.deliverNext();
    this.tellOfChange();
    return prompt;
  }
  find(message) {
    return this.parts.sent.find((sent) => sent.message === message);
  }
  queued() {
    return this.parts.sent.filter(({ delivery }) => delivery === "queued");
  }
  /** The start of each queued prompt, for those who are attached. */
  previews() {
    return this.queued().map(({ message, text, steer }) => {
      return { message, steer, text: text.slice(0, PREVIEW_LENGTH) };
    });
  }
  /** The queued prompts that the agent has been given, and has not started on. */
  handed() {
    return this.queued().filter(({ handedAt }) => handedAt);
  }
  takeBack() {
    const newest = this.waiting().at(-1);
    if (newest) this.mark([newest], "withdrawn");
    return newest;
  }
  /** Moves what is waiting to the agent's editor. Returns how many. */
  withdrawQueued() {
    const waiting = this.waiting();
    if (waiting.length > 0) this.moveToEditor(waiting.map(({ text }) => text));
    this.mark(waiting, "withdrawn");
    return waiting.length;
  }
  /** What keeps the agent from starting on a prompt. */
  obstacle() {
    const { agent, reporter } = this.parts;
    if (agent.isAsking()) return "dialog";
    if (reporter.record.reason === "compacting") return "compaction";
    return agent.isWorking() ? "run" : null;
  }
  mark(prompts, delivery) {
    for (const sent of prompts) sent.delivery = delivery;
    this.tellOfChange();
  }
  /** Answers a command, unless a run has. */
  endCommand(sent, { text = "", error } = {}) {
    if (sent.delivery === "answered") return;
    const outcome = error == null ? "completed" : "error";
    sent.answer ??= { outcome, error, shared: false, ...withinTextLimit(text) };
    this.mark([sent], "answered");
  }
  waiting() {
    return this.queued().filter(({ handedAt }) => !handedAt);
  }
  delivered() {
    return this.parts.sent.filter(({ delivery }) => delivery === "delivered");
  }
  tellOfChange() {
    this.parts.reporter.update({ queued: this.waiting().length || void 0 });
    this.parts.changed.emit();
  }
};

// plugins/runtime/link/unsent.ts
var MAX_TOTAL_LENGTH = 2e5;
function unsentTexts(prompts, draft) {
  const all = [
    ...prompts.map((text) => ({ text, is_draft: false })),
    { text: draft, is_draft: true }
  ].filter(({ text }) => text.trim() !== "");
  let room = MAX_TOTAL_LENGTH;
  const shortestFirst = all.toSorted((one, other) => one.text.length - other.text.length);
  for (const [index, unsent] of shortestFirst.entries()) {
    const share = Math.floor(room / (all.length - index));
    unsent.text = withoutEnd(unsent.text, share);
    room -= unsent.text.length;
  }
  return all;
}

// plugins/runtime/link/handlers.ts
var LONG_POLL_MS = 2e4;
var IDLE_POLL_MS = 30;
var MESSAGES_SEARCHED = 200;
var LinkHandlers = class {
  #parts;
  #prompts;
  /** What errors call the agent. */
  #subject;
  /** The question that an answer is on its way to. */
  #beingAnswered;
  constructor(parts, prompts) {
    this.#parts = parts;
    this.#prompts = prompts;
    this.#subject = `that ${parts.agent.title}`;
  }
  send(request) {
    return this.#prompt(request);
  }
  async #prompt({ text, steer, expires_at }, expands) {
    this.#checkMayPrompt(expires_at);
    const isHeldUp = this.#prompts.obstacle() !== null;
    const sent = this.#prompts.add(text, steer, { expands });
    await this.#waitForEffect(() => isHeldUp || sent.delivery !== "queued" || !sent.handedAt);
    checkNotRefused(sent, this.#subject);
    return this.#receiptOf(sent);
  }
  async command({ text, steer, expires_at }) {
    const { name } = parseCommand(text);
    if (steer && this.#prompts.isPrompt?.(name)) {
      return this.#prompt({ text, steer, expires_at }, true);
    }
    this.#checkMayPrompt(expires_at);
    await this.#prompts.checkCommand(name);
    this.#checkMayPrompt(expires_at);
    const sent = this.#prompts.add(text, false, { isCommand: true });
    const isOver = () => sent.delivery !== "queued" && sent.delivery !== "delivered";
    await this.#waitForEffect(() => isOver() || this.#prompts.obstacle() !== null);
    return this.#receiptOf(sent);
  }
  async receipt({ message, seen }) {
    const sent = this.#prompts.find(message);
    if (!sent) throw new RpcError("not_found", `${this.#subject} knows of no such message`);
    const hasChanged = () => {
      const { delivery, behind } = this.#receiptOf(sent);
      return delivery !== seen?.delivery || behind !== (seen.behind ?? null);
    };
    await this.#parts.changed.waitUntil(hasChanged, LONG_POLL_MS);
    return this.#receiptOf(sent);
  }
  take_back({ expires_at }) {
    this.#checkMayAct(expires_at);
    const sent = this.#prompts.takeBack();
    return { taken: sent && { message: sent.message, text: sent.text, steer: sent.steer } };
  }
  async interrupt({ expires_at }) {
    this.#checkMayAct(expires_at);
    const { agent, reporter } = this.#parts;
    const was_working = agent.isWorking();
    const withdrawn = this.#prompts.withdrawQueued();
    const runBefore = reporter.record.last_run?.n;
    const dropped = agent.hasClosedEditor ? unsentTexts([...this.#prompts.forEditor()], "") : void 0;
    if (was_working) await agent.interrupt();
    if (dropped) this.#prompts.forgetWithdrawn?.();
    const behind = () => {
      const obstacle = this.#prompts.obstacle();
      return obstacle === "run" && reporter.record.last_run?.n !== runBefore ? null : obstacle;
    };
    const hasStopped = () => !behind() || behind() === "dialog" && agent.keepsDialogs === true;
    const isInEditor = () => withdrawn === 0 || this.#prompts.forEditor().length === 0;
    await this.#waitForEffect(() => (!was_working || hasStopped()) && isInEditor(), IDLE_POLL_MS);
    return { was_working, withdrawn, behind: behind(), editor_pending: !isInEditor(), dropped };
  }
  async read({ last }) {
    const { agent } = this.#parts;
    agent.checkReady?.();
    const all = await agent.messages(Math.max(1, last ?? MESSAGES_SEARCHED));
    const pending = agent.pending();
    const isAnswerDue = pending === "task" || pending === "message" || this.#prompts.obstacle() === "run";
    const outdated = isAnswerDue || hasGoneOnSinceAnswer(all);
    return { ...excerpt(all, last ?? void 0), outdated };
  }
  dialog({ width }) {
    return this.#parts.agent.question(width);
  }
  /** Nothing is awaited between the check and the answer, so of several answers exactly one wins. */
  async reply({ question, reply, expires_at }) {
    const { agent, reporter } = this.#parts;
    const open = this.#openQuestion(question, expires_at);
    if (reply != null && open.kind === "custom") {
      throw new RpcError("invalid_params", "that dialog takes keys, not an answer");
    }
    if (reply != null && !fits(open, reply)) {
      throw new RpcError("invalid_params", `answer with one of: ${open.options.join(", ")}`);
    }
    const shown = reporter.record.question;
    this.#beingAnswered = question;
    try {
      await agent.answer(question, reply ?? void 0);
      if (await this.#waitForEffect(() => !shown || reporter.record.question !== shown)) return {};
      const fact = `${this.#subject} still shows the question, and may yet take the answer`;
      throw new RpcError("timeout", `${fact}; look at its pane`);
    } finally {
      if (this.#beingAnswered === question) this.#beingAnswered = void 0;
    }
  }
  press(request) {
    const { kind } = this.#openQuestion(request.question, request.expires_at);
    const pressing = kind === "custom" && this.#parts.agent.press?.(request);
    if (!pressing) throw new RpcError("invalid_params", "that dialog takes an answer, not keys");
    return pressing;
  }
  async rename({ name, expires_at }) {
    this.#checkMayAct(expires_at);
    const { agent, reporter } = this.#parts;
    const taken = await agent.rename(name);
    if (await this.#waitForEffect(() => (reporter.record.name ?? "") === taken)) return {};
    throw new RpcError("timeout", `${this.#subject} has not taken the name, but may still`);
  }
  async close({ force, dry_run, expires_at }) {
    const { agent, reporter, closing, sent, clock } = this.#parts;
    const inEditor = await agent.draft();
    const draft = [inEditor, ...this.#prompts.forEditor()].filter(Boolean).join("\n\n");
    checkNotExpired(expires_at, this.#subject);
    if (reporter.record.session_id) agent.checkReady?.();
    const objection = !force && this.#objectionToClose(draft, inEditor !== void 0);
    if (objection) throw new RpcError("busy", `${objection}, or add --force`);
    const queued = outstanding(sent, clock.now());
    const texts = queued.map(({ text }) => text);
    if (dry_run) return { dropped: unsentTexts(texts, draft) };
    closing.isExiting = true;
    reporter.noteExit({ isOnPurpose: true });
    const typed = queued.filter(({ handedAt }) => handedAt).reduce((rest, { text }) => rest.replace(text, ""), agent.takeOwnQueue?.() ?? "");
    const dropped = unsentTexts([typed.trim(), ...texts], draft);
    this.#prompts.mark(queued, "withdrawn");
    new Promise((resolve) => resolve(agent.end())).catch((error) => {
      closing.isExiting = false;
      reporter.update({ exit: void 0 });
      swallow("close")(error);
    });
    return { dropped };
  }
  #objectionToClose(draft, seesEditor) {
    const { agent, reporter } = this.#parts;
    const commands = describeBackground(reporter.activity);
    if (agent.isAsking()) return "it has a question open; answer that";
    if (agent.pending()) return "it is working; wait for it";
    if (commands) return `it still runs ${commands} in the background; stop that`;
    if (draft.trim()) return "it has an unsent draft; send or clear that";
    if (!seesEditor) return "it may have an unsent draft, which pictl cannot see; quit it yourself";
    return void 0;
  }
  #checkMayPrompt(expiresAt) {
    this.#prompts.checkNotClosing();
    this.#checkMayAct(expiresAt);
    checkNotHeld(this.#parts.hold, this.#subject);
  }
  #checkMayAct(expiresAt) {
    checkNotExpired(expiresAt, this.#subject);
    this.#parts.agent.checkReady?.();
  }
  #openQuestion(id, expiresAt) {
    checkNotExpired(expiresAt, this.#subject);
    const open = this.#parts.agent.question();
    const stem = (id2) => open?.kind === "custom" ? id2.split(".")[0] : id2;
    if (!open || stem(open.id) !== stem(id) || this.#beingAnswered === id) {
      throw new RpcError("not_found", "that question is no longer open, so nothing was answered");
    }
    if (open.kind !== "in_pane") return open;
    throw new RpcError("refused", "that question cannot be answered from here; answer in its pane");
  }
  #receiptOf({ message, delivery, answer }) {
    const obstacle = this.#prompts.obstacle();
    const isHeldUp = delivery === "queued" || delivery === "delivered" && obstacle === "dialog";
    return {
      id: this.#parts.reporter.record.id,
      message,
      delivery,
      answer: delivery === "answered" ? answer : void 0,
      behind: isHeldUp ? obstacle : null
    };
  }
  #waitForEffect(isMet, pollMs) {
    return this.#parts.changed.waitUntil(isMet, this.#parts.agent.effectTimeoutMs, pollMs);
  }
};
function checkNotRefused({ refusal }, subject) {
  if (refusal === void 0) return;
  throw new RpcError("invalid_params", `${subject} did not take the prompt: ${refusal}`);
}

// plugins/runtime/events/turns.ts
function takingTurns(place) {
  let last = Promise.resolve();
  return (operation) => {
    const result = last.then(operation).catch(swallow(place));
    last = result;
    return result;
  };
}

// plugins/runtime/status/record-file.ts
var RecordFile = class {
  #files;
  #paths;
  #inTurn = takingTurns("record");
  #createdAt = /* @__PURE__ */ new Date();
  #text = "";
  /** What the file is known to hold. */
  #savedText;
  constructor(files, paths) {
    this.#files = files;
    this.#paths = paths;
  }
  /** Gives whether the file now has the text. Of several writes that wait, only the latest reaches the disk. */
  async write(text) {
    this.#text = text;
    await this.#inTurn(() => this.#savedText === this.#text ? void 0 : this.#save());
    return this.#savedText !== void 0;
  }
  /** The heartbeat. It also repairs a failed write or a deleted file, and then gives true. */
  async touch() {
    const touchOrSave = async () => {
      if (this.#savedText !== void 0 && await this.#setTime(/* @__PURE__ */ new Date())) return false;
      await this.#save();
      return true;
    };
    return await this.#inTurn(touchOrSave) ?? false;
  }
  async remove({ hasEnded }) {
    const { live, ended } = this.#paths;
    const remove = () => this.#files.remove(live);
    await this.#inTurn(hasEnded ? () => this.#files.rename(live, ended).catch(remove) : remove);
  }
  async #save() {
    const { live, temporary } = this.#paths;
    const text = this.#text;
    try {
      await this.#files.write(temporary, text);
      await this.#files.rename(temporary, live);
      this.#savedText = text;
    } catch (error) {
      this.#savedText = void 0;
      await this.#setTime(this.#createdAt);
      await this.#files.remove(temporary).catch(() => void 0);
      throw error;
    }
  }
  #setTime(time) {
    return this.#files.touch(this.#paths.live, time).then(
      () => true,
      () => false
    );
  }
};

// plugins/runtime/status/record.ts
var MAX_RECORD_BYTES = 64 * 1024;
var MAX_PATH_LENGTH = 4096;
var MAX_TEXT_LENGTH2 = 256;
var MAX_LIST_LENGTH = 32;
var MAX_EMBEDDED_AGENTS = 200;
var PATH_FIELDS = /* @__PURE__ */ new Set(["cwd", "session_file"]);
function spentBy(record, previous) {
  if (typeof record.cost !== "number") return previous.spent;
  const isSameSession = record.session_id === previous.session_id;
  const before = isSameSession ? previous.cost ?? record.cost : record.cost;
  return (previous.spent ?? 0) + Math.max(0, record.cost - before);
}
function lineOf(record) {
  return `${JSON.stringify(record)}
`;
}
function withinLimits(record) {
  const { launch: launch2, tmux } = record;
  const fitted = { ...truncated(record), ...launch2 && { launch: launch2 }, ...tmux && { tmux } };
  if (byteLength(JSON.stringify(fitted)) < MAX_RECORD_BYTES) return fitted;
  const embedded = record.embedded?.map(({ running }) => ({ running }));
  return truncated({ ...record, session_file: null, tools: [], embedded });
}
function truncated(record) {
  return JSON.parse(JSON.stringify(record, truncateField));
}
function truncateField(key, value) {
  if (Array.isArray(value) && key === "embedded") return value.slice(0, MAX_EMBEDDED_AGENTS);
  if (Array.isArray(value)) return value.slice(0, MAX_LIST_LENGTH);
  if (typeof value !== "string") return value;
  const maxLength = PATH_FIELDS.has(key) ? MAX_PATH_LENGTH : MAX_TEXT_LENGTH2;
  return value.slice(0, maxLength).toWellFormed();
}

// plugins/runtime/status/reporter.ts
var HEARTBEAT_INTERVAL_MS = 2e3;
var IDLE_HEARTBEAT_INTERVAL_MS = 5e3;
var IDLE_AFTER_MS = 1e4;
var REGISTER_INTERVAL_MS = 5e3;
var MAX_DETAIL_LENGTH = 1e3;
var ABORT_DELAY_MS = 2e3;
var Reporter = class {
  /** Called before each heartbeat. If it throws, that is left out, so the row turns `unknown` rather than wrong. */
  vouch;
  paths;
  #host;
  #daemon;
  #file;
  #changed = new Listeners();
  #beaten = new Listeners();
  #record;
  #activity = IDLE;
  #detail;
  #workBeganAt;
  #changedAt;
  #touching;
  #cancelHeartbeat;
  #cancelRegistering;
  #isStopped = false;
  /** `folder` is `live/`. The file appears with the first change, or with `save`. */
  constructor(host, daemon, folder, first) {
    const name = `${first.pid}-${first.id}`;
    this.#host = host;
    this.#daemon = daemon;
    this.paths = {
      live: `${folder}/${name}.json`,
      temporary: `${folder}/.${name}.tmp`,
      ended: `${folder}/../state/ended/${name}.json`
    };
    this.#file = new RecordFile(host, this.paths);
    this.#record = first;
    this.#changedAt = host.now();
    this.#beatLater();
  }
  get record() {
    return this.#record;
  }
  get activity() {
    return this.#activity;
  }
  /** Merges `details` into the record, and writes it if that changed anything. */
  update(details) {
    this.#publish({ ...this.#record, ...details }, this.#detail);
  }
  /** Advances the status. `details` go into the same write, so no reader sees half a change. */
  show(activity, details = {}) {
    const now = Date.now();
    const before = this.#record;
    const { status, reason, detail } = statusOf(activity);
    const question = activity.dialog?.question.id;
    const last_run = this.#lastRunAfter(activity, now);
    const isSameState = status === before.status && (status === "running" || reason === before.reason);
    const isAfterRun = last_run !== before.last_run && !activity.dialog;
    const isSameQuestion = question === before.question || activity.dialog?.isLaterPart;
    const continues = isSameState && isSameQuestion && !isAfterRun;
    const status_since = continues ? before.status_since : now;
    const tools = activity.work?.tools.map((tool) => tool.name) ?? [];
    this.#workBeganAt = activity.work ? this.#workBeganAt ?? now : void 0;
    this.#activity = activity;
    this.#publish(
      { ...before, ...details, status, reason, question, status_since, tools, last_run },
      detail?.trim().slice(0, MAX_DETAIL_LENGTH).toWellFormed()
    );
  }
  /** Calls `listener` after each write. Returns a function that removes it. */
  onChange(listener) {
    return this.#changed.add(listener);
  }
  /** Calls `listener` with each heartbeat, for what the agent has no event for. */
  onHeartbeat(listener) {
    this.#beaten.add(listener);
  }
  forgetListeners() {
    this.#beaten.clear();
    this.#changed.clear();
  }
  /** Makes each new connection this agent's link, and sends the state and the errors over it. */
  useEachConnection() {
    const { id, agent } = this.#record;
    errors.log.send = (error) => this.#daemon.notify("link.log", { id, agent, error });
    this.#daemon.onConnect(() => this.#introduce());
  }
  /** Gives whether the file has the present state. */
  async save() {
    return !this.#isStopped && this.#file.write(lineOf(withinLimits(this.#record)));
  }
  /** Resolves once the file has a new heartbeat, or could not be given one. On a disk that hangs, no calls pile up. */
  touch() {
    if (this.#isStopped) return Promise.resolve();
    this.#touching ??= this.#file.touch().then((wasRepaired) => {
      this.#touching = void 0;
      if (wasRepaired) this.#introduce();
    });
    return this.#touching;
  }
  /** Stops writing, and leaves the file. */
  stop() {
    this.#isStopped = true;
    this.#cancelHeartbeat?.();
  }
  /** Says why the agent is about to end. The first cause counts, since a close may be carried out by a signal. */
  noteExit({ isOnPurpose }) {
    const { exit, status, reason, last_run } = this.#record;
    if (exit) return;
    const at = Date.now();
    const isJustAborted = last_run?.outcome === "aborted" && at - last_run.ended_at < ABORT_DELAY_MS;
    const mid_run = status === "running" || reason === "dialog" || isJustAborted && !isOnPurpose;
    this.update({ exit: { at, on_purpose: isOnPurpose, mid_run } });
  }
  /** Stops writing, and removes the file. That of an agent which is ending is left for the history. */
  withdraw() {
    this.stop();
    return this.#file.remove({ hasEnded: Boolean(this.#record.exit) });
  }
  #introduce() {
    if (this.#isStopped) return;
    this.#register();
    this.#send(withinLimits(this.#record));
    errors.log.flush();
  }
  #register() {
    this.#cancelRegistering?.();
    if (!this.#daemon.connected) return;
    const { id } = this.#record;
    this.#daemon.request("link.register", { id }, { background: true }).catch((error) => {
      swallow("link.register")(error);
      this.#cancelRegistering = this.#host.after(REGISTER_INTERVAL_MS, () => this.#register());
    });
  }
  get #isIdle() {
    const isSettled = !this.#activity.work && this.#record.status !== "unknown";
    return isSettled && this.#host.now() - this.#changedAt > IDLE_AFTER_MS;
  }
  #beatLater() {
    const intervalMs = this.#isIdle ? IDLE_HEARTBEAT_INTERVAL_MS : HEARTBEAT_INTERVAL_MS;
    this.#cancelHeartbeat = this.#host.after(intervalMs, () => {
      if (this.#isStopped) return;
      this.#beatLater();
      inBackground("heartbeat", this.#beat());
    });
  }
  async #beat() {
    this.vouch?.();
    this.#beaten.emit();
    await this.touch();
  }
  /** The record counts on from an earlier load of the plugin, which the status machine knows nothing of. */
  #lastRunAfter({ lastRun }, now) {
    const before = this.#record.last_run;
    if (!lastRun || lastRun.isOld || lastRun.n === this.#activity.lastRun?.n) return before;
    const { outcome, started_at = this.#workBeganAt } = lastRun;
    return { n: (before?.n ?? 0) + 1, outcome, started_at, ended_at: now };
  }
  #publish(record, detail) {
    const previous = this.#record;
    const isSame = detail === this.#detail && JSON.stringify(record) === JSON.stringify(previous);
    if (this.#isStopped || isSame) return;
    this.#record = { ...record, rev: (previous.rev ?? 0) + 1, spent: spentBy(record, previous) };
    this.#detail = detail;
    this.#changedAt = this.#host.now();
    const fitted = withinLimits(this.#record);
    this.#send(fitted);
    inBackground("record", this.#file.write(lineOf(fitted)));
    this.#changed.emit(this.#record, previous);
  }
  /** The daemon gets each state ahead of the file, with the detail that no file may hold. */
  #send(record) {
    this.#daemon.notify("instances.report", { record, detail: this.#detail });
  }
};

// plugins/runtime/writer/answers.ts
var Answers = class {
  #controls;
  /** The dialog as the adapter has it. */
  #open;
  /** The answers so far to the parts of the dialog `id`. */
  #given = { id: "", answers: [] };
  constructor(controls) {
    this.#controls = controls;
  }
  /** Returns the activity with the part that is to be answered next. */
  follow(activity) {
    this.#open = activity.dialog;
    const { id, answers } = this.#given;
    const { question, choices } = activity.dialog ?? {};
    if (!choices || question?.id !== id) return activity;
    return { ...activity, dialog: choiceDialog(id, choices, answers) };
  }
  /** `reply` fits the part that is open. `showNextPart` is called if the agent is not to hear of it yet. */
  take(reply, showNextPart) {
    if (!this.#open) return;
    const { question, choices } = this.#open;
    const { id } = question;
    if (!choices) return this.#controls.permit(id, decisionIn(reply));
    const earlier = this.#given.id === id ? this.#given.answers : [];
    const choice = choices[earlier.length];
    if (reply === void 0 || !choice) return this.#controls.choose(id, void 0);
    const answers = [...earlier, answerIn(reply, choice)];
    if (answers.length === choices.length) return this.#controls.choose(id, answers);
    this.#given = { id, answers };
    showNextPart();
  }
};
function decisionIn(reply) {
  if (reply === ALWAYS) return "always";
  return reply === YES ? "once" : "deny";
}

// plugins/runtime/writer/checkout.ts
var import_install = require("./constants.json");

// plugins/runtime/status/change-counter.ts
var COUNT_TIMEOUT_MS = 35e3;
var CHEAP_MS = 150;
var REST_FACTOR = 100;
var MAX_REST_MS = 6e4;
var LOOKED_AT_MS = 15e3;
var GATHERING_MS = 100;
var ChangeCounter = class {
  #parts;
  #last = { endedAt: 0, costMs: 0 };
  #timer;
  /** The count that is under way, or else the last one. */
  #running = Promise.resolve();
  /** The count that begins after that. */
  #next;
  /** A run has ended since the last count began. */
  #hasRunEnded = false;
  #lookedAt = 0;
  #isStopped = false;
  constructor(parts) {
    this.#parts = parts;
  }
  afterTool() {
    const { costMs } = this.#last;
    if (costMs <= CHEAP_MS) this.#countIn(this.#isLookedAt ? GATHERING_MS : costMs * REST_FACTOR);
  }
  afterRun() {
    this.#hasRunEnded = true;
    if (this.#last.costMs <= CHEAP_MS || this.#isLookedAt) this.#countIn(GATHERING_MS);
  }
  /** Call at the start, and for another folder or branch. */
  afterMove() {
    this.#countIn(0);
  }
  async answer({ only_looks }) {
    const { endedAt, costMs } = this.#last;
    const restMs = Math.min((costMs - CHEAP_MS) * REST_FACTOR, MAX_REST_MS);
    const isResting = Math.abs(Date.now() - endedAt) < restMs;
    if (only_looks) this.#lookedAt = Date.now();
    await (only_looks && isResting && !this.#hasRunEnded ? this.#running : this.#count());
    if (!this.#last.compared) throw nothingToCompare(this.#parts.reporter.record);
    return this.#last.compared;
  }
  stop() {
    this.#isStopped = true;
    this.#cancelTimer();
  }
  get #isLookedAt() {
    return Date.now() - this.#lookedAt < LOOKED_AT_MS;
  }
  #countIn(ms) {
    const dueAt = Date.now() + ms;
    if (this.#isStopped || this.#timer && this.#timer.dueAt <= dueAt) return;
    this.#cancelTimer();
    const cancel = this.#parts.host.after(ms, () => inBackground("changes", this.#count()));
    this.#timer = { dueAt, cancel };
  }
  #cancelTimer() {
    this.#timer?.cancel();
    this.#timer = void 0;
  }
  /** Resolves once a count that began after this call has been reported. */
  #count() {
    this.#next ??= this.#running.then(() => {
      this.#next = void 0;
      this.#hasRunEnded = false;
      this.#cancelTimer();
      this.#running = this.#countOnce().catch(swallow("changes"));
      return this.#running;
    });
    return this.#next;
  }
  async #countOnce() {
    if (this.#isStopped) return;
    const { host, pictl, reporter, restoredFrom: restored_from } = this.#parts;
    const { id, cwd, started_at, launch: launch2 } = reporter.record;
    const agent = JSON.stringify({ id, cwd, started_at, launch_base: launch2?.base, restored_from });
    const options = { cwd: "/", timeoutMs: COUNT_TIMEOUT_MS };
    const outcome = await outputOf(host, [pictl, "plugin", "changes", agent], options).then((printed) => JSON.parse(printed)).catch((error) => ({ changes: null, changes_unknown: messageOf(error) }));
    const { base, cost_ms = 0, ...counted } = outcome;
    const compared = base && counted.checkout ? { folder: counted.checkout, base } : void 0;
    this.#last = { endedAt: Date.now(), costMs: cost_ms, compared };
    const isStillWanted = !this.#isStopped && cwd === reporter.record.cwd;
    if (isStillWanted) this.#parts.report(counted);
  }
};
function nothingToCompare({ cwd, changes_unknown }) {
  const cause = changes_unknown ? `: ${changes_unknown}` : "";
  return new RpcError("refused", `git finds nothing to compare in ${cwd}${cause}`);
}

// plugins/runtime/status/head-watch.ts
function headWatch(files, onChange) {
  let watched = null;
  let stop;
  function onEvent() {
    watched = "";
    onChange();
  }
  return (path) => {
    if (path === watched) return;
    stop?.();
    watched = path;
    stop = path === null ? void 0 : files.watch(path, onEvent);
  };
}

// plugins/runtime/writer/checkout.ts
function followCheckout(host, reporter, from) {
  const counter = new ChangeCounter({ host, pictl: import_install.PICTL, reporter, restoredFrom: from, report });
  const watchHead = headWatch(host, () => counter.afterMove());
  function report({ head_file, ...details }) {
    if (head_file !== void 0) watchHead(head_file);
    reporter.update(details);
  }
  function stop() {
    counter.stop();
    watchHead(null);
  }
  return { counter, stop };
}

// plugins/runtime/writer/prompts.ts
var UNCONFIRMED_AFTER_MS = 6e4;
var RUN_BEGINS_WITHIN_MS = 2e3;
var SubmittedPrompts = class extends Prompts {
  #controls;
  #lastRun;
  #forEditor = [];
  #isFillingEditor = false;
  constructor(parts, controls) {
    super(parts);
    this.#controls = controls;
    this.#lastRun = () => parts.reporter.activity.lastRun;
  }
  forEditor() {
    return this.#forEditor;
  }
  forgetWithdrawn() {
    this.#forEditor.length = 0;
  }
  async checkCommand(name) {
    if ((await this.#controls.commands()).includes(name)) return;
    const cause = `has no command /${name}, or runs it only from its own editor`;
    throw new RpcError("refused", `that ${this.parts.agent.title} ${cause}`);
  }
  onRunEnd(run2) {
    const { agent, reporter } = this.parts;
    const isItsSession = (id) => !id || !run2.session || id === run2.session;
    const its = this.delivered().filter(({ session }) => isItsSession(session));
    this.#answer(its, run2);
    if (!agent.isWorking()) this.mark(this.delivered(), "unconfirmed");
    if (run2.outcome === "aborted" && isItsSession(reporter.record.session_id)) {
      this.withdrawQueued();
    }
  }
  /** Call whenever the activity has changed. */
  deliverNext() {
    inBackground("editor", this.#fillEditor());
    if (this.parts.closing.isExiting || this.handed().length > 0) return;
    const obstacle = this.obstacle();
    if (!obstacle && hasFreshCommand(this.parts.sent, this.parts.clock.now())) return;
    const next = this.waiting().find(({ steer }) => !obstacle || steer && obstacle === "run");
    if (next?.isCommand) inBackground("command", this.#runCommand(next));
    else if (next) inBackground("prompt", this.#handOver(next, obstacle === "run"));
  }
  moveToEditor(texts) {
    this.#forEditor.push(...texts);
    inBackground("editor", this.#fillEditor());
  }
  /** An editor takes nothing while a dialog covers it, so this is tried again at each change. */
  async #fillEditor() {
    const texts = [...this.#forEditor];
    if (texts.length === 0 || this.#isFillingEditor || this.parts.closing.isExiting) return;
    this.#isFillingEditor = true;
    const isTaken = await this.#controls.appendToDraft(texts.join("\n\n")).catch(swallow("editor"));
    this.#isFillingEditor = false;
    if (isTaken) this.#forEditor.splice(0, texts.length);
    this.parts.changed.emit();
  }
  async #handOver(sent, joinsRun) {
    const { agent, changed, clock } = this.parts;
    sent.handedAt = clock.now();
    this.tellOfChange();
    const runBefore = this.#lastRun()?.n;
    const hasEnded = () => !joinsRun && this.#lastRun()?.n !== runBefore;
    try {
      await this.#controls.submit(sent.text, joinsRun);
      await changed.waitUntil(() => agent.isWorking() || hasEnded(), UNCONFIRMED_AFTER_MS);
    } catch (error) {
      sent.refusal = messageOf(error);
    }
    sent.session = this.parts.reporter.record.session_id;
    const lastRun = this.#lastRun();
    if (sent.refusal) this.mark([sent], "unconfirmed");
    else if (agent.isWorking()) this.mark([sent], "delivered");
    else if (lastRun && lastRun.n !== runBefore) this.#answer([sent], lastRun);
    else this.mark([sent], "unconfirmed");
    this.deliverNext();
  }
  async #runCommand(sent) {
    const { agent, changed, clock } = this.parts;
    const { name, args: args2 } = parseCommand(sent.text);
    const isAnswered = () => sent.delivery === "answered";
    sent.handedAt = clock.now();
    this.mark([sent], "delivered");
    try {
      const text = await this.#controls.runCommand(name, args2);
      const hasRun = () => isAnswered() || agent.isWorking();
      if (!text) await changed.waitUntil(hasRun, RUN_BEGINS_WITHIN_MS);
      const isOver = () => isAnswered() || !agent.isWorking();
      await changed.waitUntil(isOver, Infinity, UNCONFIRMED_AFTER_MS);
      this.endCommand(sent, { text });
    } catch (error) {
      this.endCommand(sent, { error: messageOf(error) });
    }
    this.deliverNext();
  }
  #answer(prompts, { outcome, text, error }) {
    const shared = prompts.length > 1 || prompts.some(({ steer }) => steer);
    for (const sent of prompts) sent.answer = { outcome, error, shared, ...withinTextLimit(text) };
    this.mark(prompts, "answered");
  }
};

// plugins/runtime/writer/restore-entry.ts
var import_install2 = require("./constants.json");
function keepEntry(host, reporter, prompts, restored) {
  const { hold } = restored;
  const { agent, id: instance, pid } = reporter.record;
  const inTurn = takingTurns("restore entry");
  let session = { cwd: "" };
  let path;
  let savedWith = "";
  let hasWorked = false;
  let hasEnded = false;
  function unfinished() {
    const { work } = reporter.activity;
    const running = work !== void 0 && work.kind !== "other";
    const inOwnQueue = prompts.handed().filter(({ steer }) => !running || steer).length;
    return unfinishedWork(hold, reporter.record, running, inOwnQueue);
  }
  function causes() {
    const { cwd, session_id, name, label, choices } = session;
    const { last_run, held } = reporter.record;
    return JSON.stringify([cwd, session_id, name, label, choices, last_run?.n, held, unfinished()]);
  }
  function saveIfChanged() {
    if (causes() !== savedWith) inBackground("restore entry", save());
    savedWith = causes();
  }
  async function save() {
    const { status } = reporter.record;
    if (status === "stopped" || status === "error") await sleep(host, ABORT_DELAY_MS);
    const hasRecord = await reporter.save();
    savedWith = hasRecord ? causes() : "";
    const { session_id, file, cwd, name, label, choices, isRestorable } = session;
    if (!hasRecord || hold.isHeld || session_id && !choices) return;
    const process2 = {
      agent,
      instance,
      pid,
      handover: hold.handover,
      launch: reporter.record.launch
    };
    const described = { session_id, session_file: file, cwd, name, label, has_worked: hasWorked };
    const reach = restored.reachIn(session);
    const input = JSON.stringify({ ...process2, ...described, reach, unfinished: unfinished() });
    const remember = () => outputOf(host, [import_install2.PICTL, "plugin", "remember"], { ...PATIENTLY, input });
    await inTurn(async () => {
      if (hasEnded) return;
      const canResume = isRestorable && session_id && (!file || await host.exists(file));
      const written = canResume ? parseJson(await remember()) : void 0;
      if (written !== path) await remove().catch(swallow("restore entry"));
      path = written;
    });
  }
  async function remove() {
    const entry = path;
    path = void 0;
    if (entry === void 0) return;
    const stored = parseJson(await host.read(entry));
    if (stored?.instance !== instance) return;
    await host.remove(entry);
    await host.remove(entry.replace(/\.json$/, ".note")).catch(() => void 0);
  }
  reporter.onHeartbeat(() => path === void 0 && reporter.activity.work && save());
  reporter.onChange((record, previous) => record.queued !== previous.queued && saveIfChanged());
  return {
    save,
    follow(next) {
      if (next.session_id !== session.session_id) hasWorked = false;
      hasWorked ||= reporter.activity.work?.kind === "model";
      session = next;
      saveIfChanged();
    },
    async end({ isOnPurpose }) {
      hasEnded = true;
      if (!isOnPurpose) return;
      await remove().catch(swallow("restore entry"));
      await inTurn(remove);
    }
  };
}

// plugins/runtime/restore/comparison.ts
var MODES = ["plan", "dontAsk", "default", "acceptEdits", "auto", "bypassPermissions"];
var CLOSED_LIMITS = ["privileges", "system calls", "sandbox profile"];
var FINGERPRINT_PRIME = 1048573;
function reasonToHold({ reach: had, dropped, left_out }, has) {
  const differences = had ? differencesOf(had, has).filter(([name]) => !dropped.includes(name)) : left_out.map(([flag = ""]) => [flag, `it lacks ${flag}`]);
  const reasons = differences.map(([, reason]) => reason);
  return reasons.length > 0 ? `not restored as it was: ${reasons.join("; ")}` : void 0;
}
function fingerprint(text) {
  let hash = 0;
  for (const character of text) {
    hash = (hash * 257 + (character.codePointAt(0) ?? 0)) % FINGERPRINT_PRIME;
  }
  return hash.toString(16).padStart(5, "0");
}
function differencesOf(had, has) {
  const wrappers = had.wrappers.filter((wrapper) => !has.wrappers.includes(wrapper));
  const sandbox = describeSandbox(had.limits, has.limits);
  const names = [.../* @__PURE__ */ new Set([...Object.keys(had.choices), ...Object.keys(has.choices)])];
  const changed = names.filter((name) => had.choices[name] !== has.choices[name]);
  const telling = changed.includes("model") ? changed.filter(isOwnCause) : changed;
  return [
    ...wrappers.map((wrapper) => [wrapper, `it ran under ${wrapper}`]),
    ...sandbox ? [["sandbox", sandbox]] : [],
    ...telling.flatMap((name) => {
      const change = describeChange(name, had.choices[name], has.choices[name]);
      return change ? [[name, change]] : [];
    })
  ];
}
function describeSandbox(had, has) {
  if (!had.every((limit) => has.includes(limit))) return "it lacks its sandbox";
  const showsFiles = had.some((limit) => limit.startsWith("files "));
  const isClosed = !showsFiles && had.some((limit) => CLOSED_LIMITS.includes(limit));
  return isClosed ? "its sandbox does not show whether its rules are the same" : void 0;
}
function isOwnCause(name) {
  return name !== "address" && name !== "account";
}
function describeChange(name, had, has) {
  if (/^[-$]/.test(name)) {
    if (had === void 0) return `it has ${name}, which it did not have`;
    return has === void 0 ? `it lacks ${name}` : `${name} has another value`;
  }
  if (had === void 0) return void 0;
  const isNarrower = name === "mode" && MODES.slice(0, Math.max(0, MODES.indexOf(had))).includes(has ?? "");
  if (isNarrower) return void 0;
  const isReadable = name === "model" || name === "mode";
  return isReadable ? `its ${name} was ${had}, and is ${has ?? "unknown"}` : `it has another ${name}`;
}

// plugins/runtime/writer/restored.ts
function checkRestore(host, controls, ofProcess, handover) {
  const hold = holdAfter(handover);
  let firstSessionId;
  function reachIn({ choices }) {
    return { ...ofProcess, choices: { ...ofProcess.choices, ...choices } };
  }
  function release() {
    if (!hold.isHeld) return;
    hold.isHeld = false;
    if (hold.reason) controls.showWarning(void 0);
    inBackground("handover", host.forgetHandover());
  }
  function apply({ activity, session }, record) {
    const hasBegunRun = activity.work?.kind === "model";
    if (hasBegunRun) release();
    firstSessionId ??= session.session_id;
    if (hasBegunRun || firstSessionId !== session.session_id) hold.unfinished = void 0;
    if (handover && hold.isHeld && !hold.reason) {
      if (!session.session_id || !session.choices) {
        const unknownBecause = activity.dialog ? void 0 : "it is opening its session";
        return {
          activity: { ...activity, unknownBecause },
          session: { ...session, session_id: null }
        };
      }
      hold.reason = reasonToHold(handover, reachIn(session));
      if (hold.reason) controls.showWarning(`pictl: ${hold.reason}. ${HOW_TO_AGREE}`);
      else release();
    }
    return { activity: withHold(activity, hold, record), session };
  }
  if (!handover?.reach) release();
  return { hold, reachIn, apply };
}

// plugins/runtime/writer/titles.ts
var Titles = class {
  /** The first title of each session. An agent makes only one, so any other is a person's. */
  #first = /* @__PURE__ */ new Map();
  /** What a person has asked for last, perhaps before the agent has made a title. */
  given;
  constructor(given) {
    this.given = given;
  }
  namesOf({ session_id, title, name, label }) {
    if (!title) return { name, label };
    if (title === this.given) this.#first.set(session_id, "");
    if (!this.#first.has(session_id)) this.#first.set(session_id, title);
    return this.#first.get(session_id) === title ? { name: null, label: title } : { name: title, label: null };
  }
};

// plugins/runtime/link/chat-updates.ts
function updateSince(after, chat) {
  const { session } = chat;
  const given = parseJson(after ?? "");
  const following = given?.session === session ? chat.entriesAfter(given.entry) : void 0;
  const start = { session, entry: null, thinking: 0, text: 0, activity: "" };
  const cursor = given && following ? given : start;
  const unseen = following ?? chat.entriesAfter(null) ?? [];
  const { fitting, isAll } = thatFit(unseen);
  const messages = fitting.flatMap(({ message }) => message ?? []);
  cursor.entry = fitting.at(-1)?.id ?? cursor.entry;
  if (messages.some(({ role: role2 }) => role2 === "assistant")) {
    cursor.thinking = 0;
    cursor.text = 0;
  }
  const live = isAll ? advance(cursor, chat) : {};
  const update = { reset: !following, messages, ...live, cursor: JSON.stringify(cursor) };
  return update.cursor === after ? null : update;
}
function advance(cursor, { draft, activity }) {
  const thinking = draft.thinking.slice(cursor.thinking);
  const text = draft.text.slice(cursor.text);
  cursor.thinking += thinking.length;
  cursor.text += text.length;
  const before = cursor.activity;
  const written = JSON.stringify(activity);
  cursor.activity = `${written.length} ${fingerprint(written)}`;
  return {
    draft: thinking || text ? { thinking, text } : void 0,
    activity: cursor.activity === before ? void 0 : activity
  };
}

// plugins/runtime/writer/transcript.ts
var MAX_ENTRIES = 1e3;
var Transcript = class {
  /** Changes when the viewers have to start over. */
  name = crypto.randomUUID();
  draft = "";
  #entries = [];
  #count = 0;
  /** A key for each text, call and result of the messages that were last given. */
  #keys = [];
  #session;
  entriesAfter(id) {
    const at = this.#entries.findIndex((entry) => entry.id === id);
    return at < 0 && id !== null ? void 0 : this.#entries.slice(at + 1);
  }
  /** `latest` may have lost messages at its start. If it has lost its end, as by an undo, all starts over. */
  follow(session, latest) {
    const known = this.#keys;
    const keys = [];
    let passed = 0;
    const isNew = (key) => {
      keys.push(key);
      const at = known.indexOf(key, passed);
      passed = Math.max(passed, at + 1);
      return at < 0;
    };
    const added = latest.flatMap((message) => newPartOf(message, isNew) ?? []);
    if (known.length > 0 && (passed < known.length || session !== this.#session)) {
      this.name = crypto.randomUUID();
      [this.#entries, this.#keys, this.draft] = [[], [], ""];
      this.follow(session, latest);
      return;
    }
    [this.#keys, this.#session] = [keys, session];
    const entries = added.map((message) => ({ id: String(++this.#count), message }));
    this.#entries = [...this.#entries, ...entries].slice(-MAX_ENTRIES);
    if (added.some(({ role: role2 }) => role2 === "assistant")) this.draft = "";
  }
  /** A viewer cannot take back what it has shown, so a draft only grows until it has become a message. */
  write(text) {
    const last = this.#entries.findLast(({ message }) => message.role !== "tool")?.message;
    const isFinished = last?.role === "assistant" && last.text.startsWith(text.trimEnd());
    if (!isFinished && text.startsWith(this.draft)) this.draft = withinTextLimit(text).text;
  }
};
function newPartOf(message, isNew) {
  const { role: role2, at, text, call, calls = [] } = message;
  const key = call ? `result ${call}` : `${role2} ${at} ${text}`;
  const hasNewText = (text !== "" || calls.length === 0) && isNew(key);
  const newCalls = calls.filter(({ id }) => isNew(`call ${id}`));
  if (!hasNewText && newCalls.length === 0) return void 0;
  const shown = withinTextLimit(hasNewText ? text : "");
  return { ...message, ...shown, truncated: shown.truncated || message.truncated, calls: newCalls };
}

// plugins/runtime/writer/viewers.ts
var MESSAGES_FOLLOWED = 200;
var FRAME_MS = 100;
var FORGET_AFTER_MS = 3 * LONG_POLL_MS;
var Viewers = class {
  #parts;
  #prompts;
  #look;
  #transcript;
  #cancelForgetting;
  /** The one reading of the messages that is under way. */
  #reading;
  #isStale = true;
  #written = "";
  constructor(parts, prompts, look) {
    this.#parts = parts;
    this.#prompts = prompts;
    this.#look = look;
  }
  /** Any state that the writer is shown may come with new messages, unless the model has only written on. */
  onShown({ activity }) {
    if (!this.#transcript) return;
    const written = activity.work?.text ?? "";
    this.#isStale ||= this.#written === "" || written.length <= this.#written.length;
    this.#written = written;
  }
  async follow({ after }) {
    const { clock, changed, agent } = this.#parts;
    this.#isStale ||= !this.#transcript;
    this.#transcript ??= new Transcript();
    const transcript = this.#transcript;
    this.#cancelForgetting?.();
    this.#cancelForgetting = clock.after(FORGET_AFTER_MS, () => {
      [this.#transcript, this.#written] = [void 0, ""];
    });
    const deadline = clock.now() + LONG_POLL_MS;
    while (clock.now() < deadline) {
      if (after) await sleep(clock, FRAME_MS);
      const activity = this.#activity();
      this.#reading ??= this.#read(transcript).finally(() => {
        this.#reading = void 0;
      });
      await this.#reading;
      const update = updateSince(after, {
        session: transcript.name,
        entriesAfter: (id) => transcript.entriesAfter(id),
        draft: { thinking: "", text: transcript.draft },
        activity
      });
      if (update) return update;
      await changed.waitUntil(() => this.#isStale || agent.isWorking(), deadline - clock.now());
    }
    return null;
  }
  /** The draft is taken first, so that it is never ahead of the messages before it. */
  async #read(transcript) {
    const { activity, session } = this.#look();
    if (this.#isStale) {
      this.#isStale = false;
      transcript.follow(session.session_id, await this.#parts.agent.messages(MESSAGES_FOLLOWED));
    }
    transcript.write(activity.work?.text ?? "");
  }
  #activity() {
    const { agent, reporter } = this.#parts;
    const kind = agent.question()?.kind;
    const title = reporter.activity.dialog?.summary;
    const dialog = kind && { kind, title, opened_at: reporter.record.status_since };
    return { working: agent.isWorking(), queued: this.#prompts.previews(), dialog, tools: [] };
  }
};

// plugins/runtime/writer/writer.ts
var VERBS = ["send", "interrupt", "read", "answer", "attach", "diff", "rename", "close"];
var EFFECT_TIMEOUT_MS = 6e3;
async function startWriter(host, controls, look) {
  return writeAs(await identify(host, controls.name), host, controls, look);
}
async function identify(host, agent) {
  const printed = await outputOf(host, [import_install3.PICTL, "plugin", "identify", agent], PATIENTLY);
  const identity = JSON.parse(printed);
  if (host.startedAt) identity.record.started_at = host.startedAt;
  return identity;
}
function writeAs({ home, record, handover, reach }, host, controls, look) {
  const verbs = VERBS.filter((verb) => verb !== "close" || "end" in controls);
  const first = { ...record, agent: controls.name, extension_version: import_install3.VERSION, queued: void 0 };
  let shown = { activity: IDLE, session: { cwd: "" } };
  let firstPrompt;
  let isStopped = false;
  const answers = new Answers(controls);
  const titles = new Titles(handover?.name);
  const agent = {
    ...controls,
    effectTimeoutMs: EFFECT_TIMEOUT_MS,
    isWorking: () => shown.activity.work !== void 0,
    isAsking: () => shown.activity.dialog !== void 0,
    question: () => shown.activity.dialog?.question ?? null,
    answer: (_question, reply) => answers.take(reply, () => show(look())),
    rename(name) {
      titles.given = name;
      return controls.rename(name);
    },
    pending() {
      if (prompts.queued().length > 0) return "message";
      if (agent.isWorking()) return "run";
      return hasFreshCommand(parts.sent, host.now()) ? "message" : null;
    },
    async end() {
      await entry.end({ isOnPurpose: true });
      await controls.end?.(record.pid);
    }
  };
  const daemon = new Daemon(host, `${home}/pid.sock`, daemonStarter(host, home, import_install3.PICTL));
  const reporter = new Reporter(host, daemon, `${home}/live`, first);
  const restored = checkRestore(host, controls, reach, handover ?? void 0);
  const { hold } = restored;
  const changed = new ChangeSignal(host);
  const parts = { clock: host, agent, reporter, changed, hold, sent: [], closing: {} };
  const prompts = new SubmittedPrompts(parts, controls);
  const handlers = new LinkHandlers(parts, prompts);
  const viewers = new Viewers(parts, prompts, look);
  const checkout = followCheckout(host, reporter, handover?.from);
  const { counter } = checkout;
  const entry = keepEntry(host, reporter, prompts, restored);
  const hasUnsent = () => prompts.forEditor().length > 0;
  function show(state) {
    if (isStopped) return;
    const before = shown;
    shown = restored.apply({ ...state, activity: answers.follow(state.activity) }, reporter.record);
    const { activity, session } = shown;
    const { cwd, mode, session_id, model, context, cost, has_own_sandbox } = session;
    const { name, label } = titles.namesOf(session);
    const described = { cwd, mode, session_id, name, label, model, context, cost, has_own_sandbox };
    const withUnsent = { ...activity, hasUnsent: controls.hasClosedEditor && hasUnsent() };
    reporter.show(withUnsent, {
      ...described,
      ...state.process,
      can: activity.unknownBecause ? [] : verbs,
      names_window: !activity.unknownBecause && !activity.isStarting,
      held: hold.isHeld || void 0,
      embedded: Array.from({ length: activity.subagents }, () => ({ running: true }))
    });
    entry.follow({ ...session, name, label });
    if (activity.lastRun && activity.lastRun.n !== before.activity.lastRun?.n) {
      prompts.onRunEnd(activity.lastRun);
      counter.afterRun();
    }
    if (cwd !== before.session.cwd) counter.afterMove();
    if (toolCount(activity) < toolCount(before.activity)) counter.afterTool();
    const sessionBefore = before.session.session_id;
    if (sessionBefore && session_id !== sessionBefore) prompts.withdrawQueued();
    prompts.deliverNext();
    viewers.onShown(shown);
    changed.emit();
  }
  async function stop(how) {
    isStopped = true;
    checkout.stop();
    if (how) reporter.noteExit(how);
    await entry.end(how ?? { isOnPurpose: false });
    await reporter.withdraw();
    daemon.stop();
  }
  answerLink(daemon, () => handlers);
  daemon.onRequest("link.pending", () => agent.pending());
  daemon.onRequest("link.follow", (request) => viewers.follow(request));
  daemon.onRequest("link.base", (request) => counter.answer(request));
  daemon.onRequest("link.begin", ({ launch: launch2, prompt }) => {
    if (!reporter.record.launch) {
      reporter.update({ launch: launch2 });
      if (prompt) firstPrompt = prompts.add(prompt, false);
    }
    if (firstPrompt) checkNotRefused(firstPrompt, `that ${agent.title}`);
    return { delivery: firstPrompt?.delivery ?? null };
  });
  daemon.onNotification("restore.moved", () => entry.save());
  reporter.vouch = () => show(look());
  reporter.useEachConnection();
  show(look());
  const connecting = reporter.save().then(() => daemon.start());
  inBackground("link", connecting);
  return { id: record.id, hold, hasUnsent, show, stop };
}
function toolCount({ work }) {
  return work?.tools.length ?? 0;
}

// plugins/codex/items.ts
var SHELL = "shell";
var EDIT = "edit";
var IN_LOGIN_SHELL = /^(?:\/usr)?\/bin\/(?:ba|z|fi)?sh -l?c (?:'([^']*)'|"([^"\\]*)"|([\w./-]+))$/;
var OUTCOMES = { completed: "completed", failed: "error", interrupted: "aborted" };
function callOf(item) {
  const call = (name, args2) => ({ id: item.id, name, args: args2 });
  switch (item.type) {
    case "commandExecution":
      return call(SHELL, { command: scriptOf(item.command) });
    case "fileChange":
      return call(EDIT, { path: item.changes.map(({ path }) => path).join(" ") });
    case "mcpToolCall":
      return call(`${item.server}.${item.tool}`, item.arguments);
    case "dynamicToolCall":
      return call(item.tool, item.arguments);
    case "collabAgentToolCall":
      return call(item.tool, { prompt: item.prompt ?? void 0 });
    case "webSearch":
      return call("search", { query: item.query });
    default:
      return void 0;
  }
}
function scriptOf(command) {
  const [, inSingle, inDouble, bare] = IN_LOGIN_SHELL.exec(command) ?? [];
  return inSingle ?? inDouble ?? bare ?? command;
}
function isUsersCommand(item) {
  return item.type === "commandExecution" && item.source === "userShell";
}
function outcomeOf({ status }) {
  return status === "inProgress" ? void 0 : OUTCOMES[status];
}
function errorText({ message }) {
  return (message.startsWith("{") ? messageIn(message) : void 0) ?? message;
}
function messagesOf(turn) {
  const messages = [];
  let at = (turn.startedAt ?? 0) * 1e3;
  for (const item of turn.items) {
    at = item.startedAtMs ?? at;
    const call = callOf(item);
    if (item.type === "userMessage") {
      const text = item.content.map((part) => part.text ?? `[${part.type}]`).join("\n");
      messages.push({ role: "user", at, text });
    } else if (item.type === "agentMessage" || item.type === "plan") {
      messages.push({ role: "assistant", at, text: item.text, outcome: "completed" });
    } else if (item.type === "commandExecution" && isUsersCommand(item)) {
      const text = `! ${scriptOf(item.command)}
${item.aggregatedOutput ?? ""}`;
      messages.push({ role: "note", at, text });
    } else if (call) {
      const said = messages.at(-1)?.role === "assistant" ? messages.pop() : void 0;
      const calls = [...said?.calls ?? [], { ...call, args: void 0, arguments: argsOf(call) }];
      messages.push({ role: "assistant", at, text: "", ...said, calls }, ...resultOf(item, at));
    }
  }
  const outcome = outcomeOf(turn);
  const isEmpty = outcome === "aborted" && messages.length === 0;
  if (!outcome || outcome === "completed" || isEmpty) return messages;
  const error = turn.error && errorText(turn.error);
  return [...messages, { role: "assistant", at, text: "", outcome, error }];
}
function argsOf({ args: args2 }) {
  return typeof args2 === "object" ? { ...args2 } : { args: args2 };
}
function resultOf(item, at) {
  if (item.status === "inProgress") return [];
  const text = item.type === "commandExecution" && item.aggregatedOutput || "";
  const outcome = (item.status ?? "completed") === "completed" ? "completed" : "error";
  return [{ role: "tool", at, text, call: item.id, outcome }];
}

// plugins/codex/requests.ts
var import_node_util = require("node:util");
function questionId({ id, params }) {
  return `${(params.turnId ?? params.threadId).slice(-8)}-${id}`;
}
function dialogOf(request, underWay) {
  const id = questionId(request);
  const { method, params } = request;
  switch (method) {
    case "item/commandExecution/requestApproval":
      return commandDialog(id, params);
    case "item/fileChange/requestApproval": {
      const item = underWay.find(({ id: id2 }) => id2 === params.itemId);
      if (item?.type !== "fileChange") return plainDialog(id, "Allow an edit?");
      const paths = item.changes.flatMap(({ path, kind }) => [path, kind.move_path ?? []].flat());
      const args2 = { path: paths.join(" "), reason: params.reason ?? void 0 };
      const rule = params.grantRoot ? `and later ones under ${params.grantRoot}` : void 0;
      const change = item.changes.map(describeChange2).join("\n");
      const always = "edits to these files, for this session";
      return permissionDialog(id, { name: EDIT, args: args2 }, { rule, change, always });
    }
    case "item/tool/requestUserInput": {
      const choices = params.questions.map(({ question, options, isOther }) => {
        return { question, options: options ?? [], takesSeveral: false, takesText: isOther };
      });
      const dialog = choiceDialog(id, choices);
      return params.questions.some(({ isSecret }) => isSecret) ? onlyInPane(dialog) : dialog;
    }
    case "mcpServer/elicitation/request": {
      const { serverName, message, title, _meta } = params;
      const text = `${serverName}: ${message ?? title ?? "a question"}`;
      const item = underWay.find((it) => it.type === "mcpToolCall" && isAbout(params, it));
      const call = item && callOf(item);
      const isApproval = _meta?.codex_approval_kind === "mcp_tool_call";
      return isApproval && call ? permissionDialog(id, call) : plainDialog(id, text);
    }
    case "item/permissions/requestApproval":
      return plainDialog(id, `Allow more access? ${JSON.stringify(params.permissions)}`);
  }
}
function answerTo({ method, params }, decision) {
  const once5 = decision === "deny" ? "cancel" : "accept";
  if (method === "mcpServer/elicitation/request") return { action: once5, content: null };
  if (decision !== "always") return { decision: once5 };
  const isCommand = method === "item/commandExecution/requestApproval";
  return { decision: isCommand ? lastingDecision(params)?.decision : "acceptForSession" };
}
function isAbout(request, call) {
  return request.serverName === call.server && (request.message ?? "").includes(`"${call.tool}"`) && (0, import_node_util.isDeepStrictEqual)(request._meta?.tool_params ?? {}, call.arguments ?? {});
}
function commandDialog(id, params) {
  const { kind = "command", command, cwd, reason } = params;
  const given = Object.entries({
    command: command && scriptOf(command),
    network: params.networkApprovalContext,
    permissions: params.additionalPermissions,
    folder: cwd,
    reason
  });
  const call = { name: SHELL, args: Object.fromEntries(given.filter(([, value]) => value)) };
  const dialog = permissionDialog(id, call, { always: lastingDecision(params)?.scope });
  return kind === "command" ? dialog : onlyInPane(dialog);
}
function lastingDecision({ availableDecisions }) {
  const all = availableDecisions?.map((decision) => ({ decision, scope: scopeOf(decision) }));
  return all?.find(({ scope }) => scope);
}
function scopeOf(decision) {
  const forGood = "in every session; Codex saves that among its rules";
  if (decision === "acceptForSession") return "this command, for this session";
  if (typeof decision === "string") return void 0;
  if ("acceptWithExecpolicyAmendment" in decision) {
    const words = decision.acceptWithExecpolicyAmendment.execpolicy_amendment;
    return `commands that start with \`${words.join(" ")}\`, ${forGood}`;
  }
  if (!("applyNetworkPolicyAmendment" in decision)) return void 0;
  const { host, action } = decision.applyNetworkPolicyAmendment.network_policy_amendment;
  return action === "allow" ? `connections to ${host}, ${forGood}` : void 0;
}
function describeChange2({ path, kind, diff }) {
  const sign = { add: "+", delete: "-", update: "" }[kind.type];
  const lines = diff.replace(/\n$/, "").split("\n");
  return [`${kind.type} ${path}`, ...lines.map((line) => sign + line)].join("\n");
}

// plugins/codex/controls.ts
var TURNS_IN_A_PAGE = 5;
var NOT_YET_SAVED = /not materialized|no rollout|jsonl is empty/;
function controlsOf(server, threads, terminal) {
  function shown() {
    const threadId = threads.state.shown;
    if (threadId === void 0) throw new RpcError("refused", "it has opened no conversation yet");
    return { threadId };
  }
  function openRequest(question) {
    const request = threads.state.requests.find((it) => questionId(it) === question);
    if (!request) throw new RpcError("not_found", "that question is no longer open");
    return request;
  }
  async function turnsBefore(cursor, limit, itemsView, of = shown()) {
    return server.request("thread/turns/list", { ...of, cursor, limit, itemsView });
  }
  async function interruptThread(threadId) {
    const latest = async () => (await turnsBefore(null, 1, "notLoaded", { threadId })).data[0]?.id;
    const turnId = threads.state.runs.get(threadId)?.turnId ?? await latest();
    await server.request("turn/interrupt", { threadId, turnId }).catch((error) => {
      if (threads.state.runs.has(threadId)) throw error;
    });
  }
  return {
    ...terminal,
    name: "codex",
    title: "Codex",
    hasClosedEditor: true,
    // This joins a turn that is under way. The terminal keeps the thread's mode and model as it shows them.
    async submit(text) {
      await server.request("turn/start", { ...shown(), input: [{ type: "text", text }] });
    },
    // The other slash commands are the terminal's own.
    commands: () => Promise.resolve(["compact"]),
    async runCommand() {
      await server.request("thread/compact/start", shown());
      return void 0;
    },
    async interrupt() {
      await Promise.all([...threads.state.runs.keys()].map(interruptThread));
    },
    async messages(count) {
      const messages = [];
      let cursor = null;
      try {
        do {
          const { data, nextCursor } = await turnsBefore(cursor, TURNS_IN_A_PAGE, "full");
          const turns = data.toReversed().map((turn) => threads.withTrueStatus(turn));
          messages.unshift(...turns.flatMap(messagesOf));
          cursor = nextCursor;
        } while (cursor !== null && messages.length < count);
      } catch (error) {
        if (!NOT_YET_SAVED.test(String(error))) throw error;
      }
      return messages;
    },
    permit(question, decision) {
      const request = openRequest(question);
      server.respond(request.id, answerTo(request, decision));
    },
    async choose(question, answers) {
      const { id, method, params } = openRequest(question);
      if (!answers || method !== "item/tool/requestUserInput") {
        return interruptThread(params.threadId);
      }
      const byId = params.questions.map((part, at) => [part.id, { answers: answers[at] }]);
      server.respond(id, { answers: Object.fromEntries(byId) });
    },
    async rename(name) {
      await server.request("thread/name/set", { ...shown(), name });
      return name.trim();
    }
  };
}

// plugins/codex/server.ts
var ID_PREFIX = "pictl-";
var REQUEST_TIMEOUT_MS = 3e4;
var QUIET_MS = 7e3;
var LEAST_TO_ANSWER_MS = 4e3;
var HUNG_AFTER_MS = 14e3;
var Server = class {
  #clock;
  #send;
  #awaited = /* @__PURE__ */ new Map();
  #count = 0;
  #heardAt;
  /** When it was asked whether it answers, if it has said nothing since. */
  #askedAt;
  #hasEnded = false;
  constructor(clock, send) {
    this.#clock = clock;
    this.#send = send;
    this.#heardAt = clock.now();
  }
  /** Call with each message of the server's. Returns whether it was the answer to a request of ours. */
  receive(message) {
    this.#heardAt = this.#clock.now();
    this.#askedAt = void 0;
    const { id, method } = message;
    if (method !== void 0 || typeof id !== "string" || !id.startsWith(ID_PREFIX)) return false;
    this.#awaited.get(id)?.(message);
    return true;
  }
  request(method, params) {
    this.#count += 1;
    const id = `${ID_PREFIX}${this.#count}`;
    return new Promise((resolve, reject) => {
      const cancel = this.#clock.after(REQUEST_TIMEOUT_MS, () => {
        this.#awaited.delete(id);
        reject(new RpcError("timeout", "Codex has not answered, but may still do it"));
      });
      this.#awaited.set(id, ({ result, error }) => {
        cancel();
        this.#awaited.delete(id);
        if (error) reject(new RpcError("refused", `Codex refused: ${error.message}`));
        else resolve(result);
      });
      this.#send({ id, method, params });
    });
  }
  /** Answers a request of the server's. It says nothing to an answer that comes second. */
  respond(id, result) {
    this.#send({ id, result });
  }
  /** Call when the connection has closed. */
  end() {
    this.#hasEnded = true;
    for (const settle of this.#awaited.values()) settle({ error: { message: "it has ended" } });
  }
  /** Why what the server last said may no longer be true. Call it at least with each heartbeat. */
  fault() {
    if (this.#hasEnded) return "its server has ended; quit it, and resume the conversation";
    const now = this.#clock.now();
    if (this.#askedAt === void 0 && now - this.#heardAt > QUIET_MS) {
      this.#askedAt = now;
      this.request("thread/loaded/list", { limit: 1 }).catch(() => void 0);
    }
    const isLate = now - (this.#askedAt ?? now) > LEAST_TO_ANSWER_MS;
    const isHung = isLate && now - this.#heardAt > HUNG_AFTER_MS;
    return isHung ? "its server has stopped responding" : void 0;
  }
};
function ifRefused(error) {
  if (!isKind(error, "refused")) throw error;
  return void 0;
}

// plugins/codex/machine.ts
var INITIAL_STATE = {
  conversations: /* @__PURE__ */ new Set(),
  runs: /* @__PURE__ */ new Map(),
  requests: [],
  withGoal: [],
  background: [],
  isFresh: true
};
function nextState(before, event) {
  const state = { ...before, ...changesFrom(before, event) };
  const { ending, runs, conversations, lastRun } = state;
  if (!ending || [...runs.keys()].some((id) => !conversations.has(id))) return state;
  const ended = { ...ending, n: (lastRun?.n ?? 0) + 1 };
  return { ...state, ending: void 0, lastRun: ended, isFresh: false };
}
function activityOf(state) {
  const { runs, conversations, background, lastRun, isFresh } = state;
  return {
    dialog: openDialog(state),
    work: workOf(state),
    backgroundCommands: background.map(({ command }) => command),
    subagents: [...runs.keys()].filter((id) => !conversations.has(id)).length,
    lastRun,
    isFresh
  };
}
function changesFrom(state, event) {
  const { method, params } = event;
  const { threadId } = params;
  const run2 = state.runs.get(threadId);
  const withRun = (changes) => ({
    runs: new Map(state.runs).set(threadId, { items: [], ...run2, ...changes })
  });
  switch (method) {
    case "shown": {
      const conversations = new Set(state.conversations).add(threadId);
      return threadId === state.shown ? {} : { shown: threadId, conversations, isFresh: true };
    }
    case "thread/status/changed":
      return params.status.type === "active" ? withRun({ waitsFor: void 0 }) : {};
    case "joined":
      return run2 ? withRun({ isJoinedLate: true }) : {};
    case "waiting": {
      const waitsFor = params.flags.includes("waitingOnApproval") ? "an approval" : "an answer";
      return run2 && !state.requests.some(isOf(threadId)) ? withRun({ waitsFor }) : {};
    }
    case "thread/goal/updated":
    case "thread/goal/cleared": {
      const others = state.withGoal.filter((id) => id !== threadId);
      return { withGoal: params.goal?.status === "active" ? [...others, threadId] : others };
    }
    case "turn/started":
      return withRun({ turnId: params.turn.id });
    case "turn/completed":
      return run2 ? afterTurn(state, threadId, run2, params.turn) : {};
    case "thread/closed":
      return { ...without(state, threadId), background: stillRunning(state, threadId, []) };
    case "background":
      return { background: stillRunning(state, threadId, params.itemIds) };
    case "item/started": {
      const { item } = params;
      const isAside = item.type === "contextCompaction" || isUsersCommand(item);
      const begun = { isAside: isAside && run2?.isAside !== false, retry: void 0 };
      const isModels = item.type === "agentMessage" || item.type === "reasoning";
      const left = run2?.items.filter((other) => isModels && !isUsersCommand(other)) ?? [];
      const items = [...(run2?.items ?? []).filter((other) => !left.includes(other)), item];
      const background = [...state.background, ...commandsAmong(left, threadId)];
      return run2 ? { ...withRun({ ...begun, items }), background } : {};
    }
    case "item/completed": {
      const { item } = params;
      const background = state.background.filter(({ id }) => id !== item.id);
      if (!run2) return { background };
      const items = run2.items.filter(({ id }) => id !== item.id);
      const reply = replyAfter(run2.reply, item);
      return { ...withRun({ items, reply, unfinishedText: void 0 }), background };
    }
    case "item/agentMessage/delta":
      return run2 ? withRun({ unfinishedText: (run2.unfinishedText ?? "") + params.delta }) : {};
    case "error":
      return run2 && params.willRetry ? withRun({ retry: errorText(params.error) }) : {};
    case "serverRequest/resolved":
      return { requests: state.requests.filter(({ id }) => id !== params.requestId) };
    case "item/commandExecution/requestApproval":
    case "item/fileChange/requestApproval":
    case "item/permissions/requestApproval":
    case "item/tool/requestUserInput":
    case "mcpServer/elicitation/request":
      return { requests: [...state.requests.filter(({ id }) => id !== event.id), event] };
    default:
      return {};
  }
}
function afterTurn(state, threadId, run2, turn) {
  const outcome = outcomeOf(turn);
  if (!outcome) return {};
  const background = [...state.background, ...commandsAmong(run2.items, threadId)];
  const rest = { ...without(state, threadId), background };
  if (!state.conversations.has(threadId) || run2.isAside && outcome !== "error") return rest;
  const { text = "", isPlan } = run2.reply ?? turn.items.reduce(replyAfter, void 0) ?? {};
  const error = turn.error && outcome === "error" ? errorText(turn.error) : void 0;
  const remark = isPlan ? "plan proposed" : void 0;
  return { ...rest, ending: { session: threadId, outcome, text, error, remark } };
}
function replyAfter(reply, item) {
  if (item.type === "plan") return { text: item.text, isPlan: true };
  return item.type === "agentMessage" && !reply?.isPlan ? { text: item.text, isPlan: false } : reply;
}
function without({ runs, requests }, threadId) {
  return {
    runs: new Map([...runs].filter(([id]) => id !== threadId)),
    requests: requests.filter((request) => !isOf(threadId)(request))
  };
}
function isOf(threadId) {
  return ({ params }) => params.threadId === threadId;
}
function commandsAmong(items, threadId) {
  const commands = items.filter((item) => item.type === "commandExecution");
  return commands.map(({ id, command }) => ({ threadId, id, command: scriptOf(command) }));
}
function stillRunning({ background }, threadId, itemIds) {
  return background.filter((it) => it.threadId !== threadId || itemIds.includes(it.id));
}
function openDialog({ requests, runs, shown }) {
  const request = requests.find(isOf(shown ?? "")) ?? requests[0];
  if (request) {
    const { threadId } = request.params;
    const dialog = dialogOf(request, runs.get(threadId)?.items ?? []);
    return threadId === shown ? dialog : onlyInPane(dialog);
  }
  const [id = "", run2] = [...runs].find(([, { waitsFor }]) => waitsFor) ?? [];
  if (!run2?.waitsFor) return void 0;
  const who = id === shown ? "It" : "A thread that is not on the screen";
  return plainDialog(`waits-${id.slice(-8)}`, `${who} waits for ${run2.waitsFor}`);
}
function workOf({ runs, withGoal, shown = "" }) {
  const run2 = runs.get(shown) ?? [...runs.values()][0];
  if (!run2) return void 0;
  const underWay = [...runs.values()].flatMap(({ items }) => items);
  const tools = underWay.flatMap((item) => isUsersCommand(item) ? [] : callOf(item) ?? []);
  const own = run2.items.find(isUsersCommand);
  if (run2.isAside && own?.type === "commandExecution") {
    return { kind: "other", tools, command: scriptOf(own.command) };
  }
  const isCompacting = run2.items.some(({ type }) => type === "contextCompaction");
  const awaitsItem = runs.has(shown) && !withGoal.includes(shown) && !run2.isJoinedLate;
  const kind = run2.isAside ?? awaitsItem ? "other" : "model";
  const delay = run2.retry && `retrying: ${run2.retry}`;
  return { kind: isCompacting ? "compaction" : kind, tools, delay, text: run2.unfinishedText };
}

// plugins/codex/threads.ts
var DETAILS_WITHIN_MS = 500;
var Threads = class {
  #state = INITIAL_STATE;
  #shown;
  #clock;
  #server;
  #onChange;
  /** For each thread, cancels the check that follows its last status. */
  #checks = /* @__PURE__ */ new Map();
  constructor(clock, server, onChange) {
    this.#clock = clock;
    this.#server = server;
    this.#onChange = onChange;
  }
  get state() {
    return this.#state;
  }
  /** Call when the terminal has opened a conversation. */
  show({ thread, sandbox, ...settings }) {
    const shown = { thread, settings: { ...settings, sandboxPolicy: sandbox } };
    const threadId = thread.id;
    this.#shown = shown;
    this.#apply({ method: "shown", params: { threadId } });
    this.hear({ method: "thread/status/changed", params: { threadId, status: thread.status } });
    inBackground("route", this.#findRoute(shown));
  }
  /** Call with each event of a conversation that was shown, of its subagents and of its side conversations. */
  hear(event) {
    const { method, params } = event;
    if (method.endsWith("Delta")) return;
    const shown = params.threadId === this.#shown?.thread.id ? this.#shown : void 0;
    if (shown && method === "thread/name/updated") shown.thread.name = params.threadName ?? null;
    if (shown && method === "thread/tokenUsage/updated") shown.usage = params.tokenUsage;
    if (shown && (method === "turn/started" || method === "turn/completed")) {
      shown.lastTurn = params.turn;
    }
    if (shown && method === "thread/settings/updated") {
      const hasMoved = shown.settings.modelProvider !== params.threadSettings.modelProvider;
      shown.settings = params.threadSettings;
      if (hasMoved) inBackground("route", this.#findRoute(shown));
    }
    if (method === "thread/status/changed") this.#checkLater(params.threadId, params.status);
    this.#apply(event);
    if (method === "turn/completed") {
      inBackground("background", this.findCommands(params.threadId));
    }
  }
  /** Codex lists a turn as interrupted until it has saved its end. Its events have the true status. */
  withTrueStatus(listed) {
    const heard = this.#shown?.lastTurn;
    if (listed.status !== "interrupted" || heard?.id !== listed.id) return listed;
    return { ...listed, status: heard.status, error: heard.error };
  }
  look() {
    const shown = this.#shown;
    const starting = shown ? void 0 : "it is starting, or asking something in its pane";
    const unknownBecause = starting ?? this.#server.fault();
    const session = shown ? describe(shown) : { cwd: process.cwd(), mode: "tui" };
    return { activity: { ...activityOf(this.#state), unknownBecause }, session };
  }
  #apply(event) {
    this.#state = nextState(this.#state, event);
    this.#onChange();
  }
  #checkLater(threadId, status) {
    this.#checks.get(threadId)?.();
    const check = () => inBackground("status", this.#catchUp(threadId, status));
    this.#checks.set(threadId, this.#clock.after(DETAILS_WITHIN_MS, check));
  }
  /** A thread that the terminal has left goes on, and then tells only its status. */
  async #catchUp(threadId, { type, activeFlags: flags = [] }) {
    this.#checks.delete(threadId);
    if (flags.length > 0) this.#apply({ method: "waiting", params: { threadId, flags } });
    if (type === "active" || !this.#state.runs.has(threadId)) return;
    const turns = this.#server.request("thread/turns/list", {
      threadId,
      limit: 1
    });
    const turn = (await turns.catch(() => void 0))?.data[0];
    if (this.#checks.has(threadId)) return;
    if (turn && turn.status !== "inProgress") {
      this.hear({ method: "turn/completed", params: { threadId, turn } });
    } else {
      this.#apply({ method: "thread/closed", params: { threadId } });
    }
  }
  /** A command that was refused or interrupted may never be said to have ended. */
  async findCommands(threadId) {
    if (!this.#state.background.some((command) => command.threadId === threadId)) return;
    const method = "thread/backgroundTerminals/list";
    const { data } = await this.#server.request(method, {
      threadId
    });
    const itemIds = data.map(({ itemId }) => itemId);
    this.#apply({ method: "background", params: { threadId, itemIds } });
  }
  async #findRoute(conversation) {
    const providers = await this.#server.request("modelProvider/list", {});
    const { account } = await this.#server.request("account/read", {});
    const provider = providers.data.find(({ id }) => id === conversation.settings.modelProvider);
    conversation.route = {
      address: fingerprint(provider?.baseUrl ?? ""),
      account: fingerprint(account?.email ?? account?.type ?? "")
    };
    this.#onChange();
  }
};
function describe({ thread, settings, usage, route }) {
  const { cwd, model, modelProvider, approvalPolicy, approvalsReviewer, sandboxPolicy } = settings;
  const tokens = usage?.last.totalTokens ?? null;
  const window = usage?.modelContextWindow ?? null;
  return {
    cwd,
    mode: "tui",
    session_id: thread.id,
    file: thread.path ?? void 0,
    isRestorable: true,
    has_own_sandbox: sandboxPolicy ? sandboxPolicy.type !== "dangerFullAccess" : false,
    title: thread.name,
    model: `${modelProvider}/${model}`,
    context: { tokens, window, percent: tokens && window && 100 * tokens / window },
    choices: route && {
      ...route,
      model,
      provider: modelProvider,
      mode: settings.collaborationMode?.mode ?? "default",
      "approval policy": fingerprint(JSON.stringify([approvalPolicy, approvalsReviewer])),
      "sandbox policy": fingerprint(JSON.stringify(sandboxPolicy))
    }
  };
}

// plugins/codex/launcher/arguments.ts
var import_node_util2 = require("node:util");
var OPTIONS = {
  config: { type: "string", short: "c" },
  enable: { type: "string" },
  disable: { type: "string" },
  cd: { type: "string", short: "C" },
  sandbox: { type: "string", short: "s" },
  "ask-for-approval": { type: "string", short: "a" },
  model: { type: "string", short: "m" },
  image: { type: "string", short: "i" }
};
var FOR_SERVER_TOO = ["config", "enable", "disable"];
var SETTING = /^(sandbox_mode|approval_policy) *= *["']?([\w-]+)["']?$/;
var UNRESTRICTED = { sandbox: "danger-full-access", approvalPolicy: "never" };
var ORDERS = {
  sandbox: ["read-only", "workspace-write", "danger-full-access"],
  approvalPolicy: ["untrusted", "on-request", "never"]
};
function shareOut(args2, folder) {
  const { tokens, positionals } = (0, import_node_util2.parseArgs)({
    args: args2,
    options: OPTIONS,
    strict: false,
    tokens: true
  });
  const isResuming = positionals[0] === "resume" || positionals[0] === "fork";
  const shares = { terminal: [], server: [], onResume: {} };
  let cd = folder;
  for (const [at, token] of tokens.entries()) {
    const words = args2.slice(token.index, tokens[at + 1]?.index);
    const { name = "", value: given = "" } = token.kind === "option" ? token : {};
    const value = words.length === 1 ? given.replace(/^=/, "") : given;
    const permissions = isResuming ? permissionsOf(name, value) : void 0;
    if (FOR_SERVER_TOO.includes(name)) shares.server.push(...words);
    if (name === "cd") cd = value.startsWith("/") ? value : `${folder}/${value}`;
    else if (permissions) Object.assign(shares.onResume, permissions);
    else shares.terminal.push(...words);
  }
  shares.terminal.unshift(`--cd=${cd}`);
  return shares;
}
function narrowerThan(asked, given) {
  const narrower = Object.entries(given).filter(([key, value]) => {
    const order = ORDERS[key];
    return order.indexOf(value) < order.indexOf(asked[key] ?? "");
  });
  return Object.fromEntries(narrower);
}
function permissionsOf(name, value) {
  const [, key = name, word = value] = name === "config" && SETTING.exec(value) || [];
  if (key === "sandbox" || key === "sandbox_mode") return { sandbox: word };
  if (key === "ask-for-approval" || key === "approval_policy") return { approvalPolicy: word };
  const liftsAll = name === "yolo" || name === "dangerously-bypass-approvals-and-sandbox";
  return liftsAll ? UNRESTRICTED : void 0;
}

// plugins/codex/launcher/draft.ts
var COLOURS = /\x1b\[[\d;:]*m/g;
var HINT = /(?<=›(?:\x1b\[[\d;:]*m)* )\x1b\[2m[^\x1b│]*/g;
var FOCUSED = /─\n[›»!] ?([^]*?)\n──/g;
var UNFOCUSED = /\n\n› (?!\d+\. )(.*(?:\n(?: .*)?)*?)\n\n {2}\S.*(?:\n.*){0,2}$/;
function draftOn(screen) {
  const lines = screen.replace(HINT, "").replace(COLOURS, "").replace(/\n$/, "").split("\n");
  const panes = panesOf(lines);
  const drafts = panes.map((pane) => {
    const found = [...pane.matchAll(FOCUSED)].at(-1) ?? (panes[1] && UNFOCUSED.exec(pane));
    return found?.[1]?.replaceAll("\n  ", "\n").trim();
  });
  return drafts.filter(Boolean).join("\n\n");
}
function panesOf(lines) {
  const bars = lines.map((line) => [...line.matchAll(/│/g)].map(({ index }) => index));
  const [dividers = []] = bars.toSorted((a, b) => a.length - b.length);
  const rows = lines.map((line, at) => {
    const nearest = (place) => bars[at]?.toSorted((a, b) => Math.abs(a - place) - Math.abs(b - place))[0] ?? place;
    const cuts = [-1, ...dividers.map(nearest)];
    return cuts.map((cut, pane) => line.slice(cut + 1, cuts[pane + 1]).trimEnd());
  });
  return [-1, ...dividers].map((_, pane) => {
    const cells = rows.map((row) => row[pane] ?? "");
    const hasMargin = cells.every((cell) => !/^\S/.test(cell));
    return cells.map((cell) => hasMargin ? cell.slice(1) : cell).join("\n");
  });
}

// plugins/codex/launcher/relay.ts
var import_node_child_process2 = require("node:child_process");
var import_node_events2 = require("node:events");
var OPENING = ["thread/start", "thread/resume", "thread/fork"];
var INTERNAL_ERROR = -32603;
var SHUTDOWN_MS = 3e3;
var KEPT_ERROR_LENGTH = 2e3;
var Relay = class {
  #terminal;
  #server;
  #watcher;
  /** The method of each request of the terminal's that opens a thread, until it is answered. */
  #opening = /* @__PURE__ */ new Map();
  #ended;
  #mainCheckout;
  #onResume;
  #hasOpened = false;
  constructor(terminal, setting, watcher) {
    this.#terminal = terminal;
    this.#watcher = watcher;
    this.#onResume = setting.onResume;
    this.#mainCheckout = setting.mainCheckout;
    const { env } = setting;
    const server = (0, import_node_child_process2.spawn)("codex", ["app-server", ...setting.server], { env, detached: true });
    this.#server = server;
    let unfinished = "";
    server.stdout.setEncoding("utf8").on("data", (text) => {
      const [first = "", ...others] = text.split("\n");
      const lines = [unfinished + first, ...others];
      unfinished = lines.pop() ?? "";
      for (const line of lines) this.#fromServer(line);
    });
    let errorOutput = "";
    server.stderr.setEncoding("utf8").on("data", (text) => {
      errorOutput = (errorOutput + text).slice(-KEPT_ERROR_LENGTH);
    });
    const end = () => {
      watcher.onEnd(this, errorOutput);
      terminal.terminate();
    };
    this.#ended = (0, import_node_events2.once)(server, "exit").then(end, end);
    server.stdin.on("error", () => void 0);
    terminal.on("error", () => void 0);
    terminal.on("message", (data) => inBackground("relay", this.#fromTerminal(data.toString())));
    terminal.on("close", () => server.stdin.end());
  }
  /** Resolves once the server has ended. It ends its commands first. */
  async end() {
    this.#server.stdin?.end();
    const kill = () => process.kill(-Number(this.#server.pid), "SIGKILL");
    const timer = setTimeout(() => attempt("server's end", kill), SHUTDOWN_MS);
    await this.#ended;
    clearTimeout(timer);
  }
  toServer(message) {
    this.#server.stdin?.write(`${JSON.stringify(message)}
`);
  }
  toTerminal(message) {
    this.#terminal.send(JSON.stringify(message));
  }
  async #fromTerminal(line) {
    const message = parseJson(line) ?? {};
    const { id, method = "", params } = message;
    if (!OPENING.includes(method)) {
      this.#server.stdin?.write(`${line}
`);
      return;
    }
    this.#opening.set(id, method);
    const asked = params;
    const given = this.#hasOpened ? narrowerThan(asked, this.#onResume) : this.#onResume;
    const opening2 = { ...asked, ...given };
    try {
      if (method === "thread/resume") await this.#watcher.beforeResume(this, opening2.threadId);
      this.toServer({ ...message, params: opening2 });
    } catch (error) {
      this.toTerminal({ id, error: { code: INTERNAL_ERROR, message: messageOf(error) } });
    }
  }
  /** By hand, a worktree is trusted as its main checkout is. A terminal with `--remote` cannot tell, and would ask for each. */
  #withTrust(message) {
    const settings = message.result;
    const projects = settings?.config?.projects;
    if (!projects?.[this.#mainCheckout]) return void 0;
    projects[process.cwd()] ??= projects[this.#mainCheckout];
    return JSON.stringify(message);
  }
  /** A fault of ours must not keep a message from the terminal. */
  #fromServer(line) {
    const message = parseJson(line);
    if (!message) return;
    const isOurs = attempt("message", () => this.#watcher.onMessage(this, message));
    if (!isOurs) this.#terminal.send(this.#withTrust(message) ?? line);
    const method = message.method === void 0 && this.#opening.get(message.id);
    if (!method) return;
    this.#opening.delete(message.id);
    const opened = message.result;
    if (!opened) return;
    this.#hasOpened = true;
    attempt(method, () => this.#watcher.onOpened(this, opened, method));
  }
};

// plugins/codex/launcher/terminal.ts
var import_node_child_process3 = require("node:child_process");
var import_node_events3 = require("node:events");
var import_node_os = require("node:os");
var import_node_tty = require("node:tty");

// plugins/node/exit-signals.ts
var EXIT_SIGNALS = ["SIGHUP", "SIGTERM"];

// plugins/codex/launcher/terminal.ts
var WITH_WATCHER = `(trap '' INT QUIT; read -r _ <&3 || kill $$) >/dev/null 2>&1 & exec codex "$@" 3<&-`;
var RESET = "\x1B[<u\x1B[?1049l\x1B[<u\x1B[?2004l\x1B[?1004l\x1B[?1000l\x1B[?1002l\x1B[?1003l\x1B[?1006l\x1B[?25h";
function startTerminal(args2, env) {
  const stdio = ["inherit", "inherit", "inherit", "pipe"];
  const child = (0, import_node_child_process3.spawn)("/bin/sh", ["-c", WITH_WATCHER, "codex", ...args2], {
    env,
    stdio: [...stdio]
  });
  const watcher = child.stdio[3].on("error", () => void 0);
  let isInterrupted = false;
  for (const signal of EXIT_SIGNALS) {
    process.on(signal, () => {
      isInterrupted = true;
      child.kill(signal);
    });
  }
  for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => void 0);
  async function exit() {
    const [code, signal] = await (0, import_node_events3.once)(child, "exit");
    watcher.end("\n");
    const hasTerminal = (0, import_node_tty.isatty)(1);
    if (signal && hasTerminal) process.stdout.write(RESET);
    return {
      code: signal ? 128 + import_node_os.constants.signals[signal] : code,
      isOnPurpose: code === 0 && !isInterrupted && hasTerminal
    };
  }
  return { exit: exit(), end: () => child.kill("SIGTERM") };
}

// plugins/codex/launcher/launch.ts
async function launch(args2, mainCheckout = "") {
  const shares = shareOut(args2, process.cwd());
  const isRestored = Boolean(process.env.PICTL_RESTORED);
  const env = { ...process.env, PICTL_RESTORED: void 0 };
  let main;
  let writer;
  let serverErrors = "";
  const unseen = /* @__PURE__ */ new Set();
  const server = new Server(nodeHost, (message) => main?.toServer(message));
  let last = void 0;
  const look = () => last ?? threads.look();
  const threads = new Threads(nodeHost, server, () => writer?.show(look()));
  const watcher = {
    async beforeResume(relay, threadId) {
      if (main || !isRestored) return;
      main = relay;
      await pauseGoal(server, threadId);
    },
    onOpened(relay, opened, method) {
      const { id, ephemeral, parentThreadId } = opened.thread;
      if (ephemeral && method === "thread/start") unseen.add(id);
      if (ephemeral || parentThreadId) return;
      main = relay;
      socket.close();
      threads.show(opened);
    },
    onMessage(relay, message) {
      if (relay !== main) return false;
      const { threadId } = message.params ?? {};
      if (threadId && !unseen.has(threadId)) threads.hear(message);
      return server.receive(message);
    },
    onEnd(relay, errorOutput) {
      serverErrors = errorOutput;
      if (relay === main) server.end();
    }
  };
  const socket = await listen();
  socket.sockets.on(
    "connection",
    (terminal2) => new Relay(terminal2, { ...shares, env, mainCheckout }, watcher)
  );
  const terminal = startTerminal([`--remote=unix://${socket.path}`, ...shares.terminal], env);
  function showLine(message) {
    const params = { threadId: threads.state.shown, turnId: "", willRetry: false };
    main?.toTerminal({ method: "error", params: { ...params, error: { message } } });
  }
  const controls = controlsOf(server, threads, {
    draft: draftInPane,
    appendToDraft(text) {
      if (threads.state.runs.size > 0) return Promise.resolve(false);
      showLine(`pictl did not send this:
${text}`);
      return Promise.resolve(true);
    },
    showWarning: (text) => text && showLine(text),
    end: terminal.end
  });
  const starting = startWriter(nodeHost, controls, look).then((started) => {
    writer = started;
  }, swallow("start"));
  const { code, isOnPurpose } = await terminal.exit.finally(socket.close);
  last = threads.look();
  await starting;
  await main?.end();
  await writer?.stop({ isOnPurpose });
  if (code && !threads.state.shown) console.error(serverErrors);
  if (code === 0 && threads.state.shown) {
    console.error(`pictl: that server has ended too; use: pictl resume ${threads.state.shown}`);
  }
  process.exit(code);
}
async function listen() {
  const folder = (0, import_node_fs2.mkdtempSync)(`${__dirname}/`);
  const path = `${folder}/s`;
  const server = (0, import_node_http.createServer)();
  const close = () => {
    server.close();
    (0, import_node_fs2.rmSync)(folder, { recursive: true, force: true });
  };
  await (0, import_node_events4.once)(server.listen(path), "listening").catch((error) => {
    close();
    throw error;
  });
  return { path, close, sockets: new import_websocket_server.default({ server, maxPayload: 0 }) };
}
async function pauseGoal(server, threadId) {
  const found = await server.request("thread/goal/get", { threadId }).catch(ifRefused);
  if (found?.goal?.status !== "active") return;
  await server.request("thread/goal/set", { threadId, status: "paused" });
}
async function draftInPane() {
  const pane = process.env.TMUX_PANE;
  if (!pane) return void 0;
  const screen = outputOf(nodeHost, ["tmux", "capture-pane", "-p", "-e", "-t", pane]);
  return screen.then(draftOn, () => void 0);
}

// plugins/codex/shared/watch.ts
var import_promises2 = require("node:fs/promises");
var import_promises3 = require("node:timers/promises");

// plugins/codex/shared/connection.ts
var import_promises = require("node:fs/promises");
var import_node_net2 = require("node:net");
var import_install4 = require("./constants.json");
var UNWANTED = [
  "item/commandExecution/outputDelta",
  "item/reasoning/summaryTextDelta",
  "item/reasoning/textDelta",
  "turn/diff/updated"
];
async function connect2(path, hear) {
  const real = await (0, import_promises.realpath)(path);
  const socket = new import_websocket.default("ws://localhost/", {
    createConnection: () => (0, import_node_net2.createConnection)(real),
    perMessageDeflate: false,
    handshakeTimeout: 3e4,
    // Whoever awaits an answer must go on before the next message is heard.
    allowSynchronousEvents: false
  });
  const server = new Server(nodeHost, (message) => socket.send(JSON.stringify(message)));
  let isOpen = true;
  socket.on("message", (data) => {
    attempt("message", () => {
      const message = JSON.parse(data.toString());
      if (!server.receive(message)) hear(message);
    });
  });
  await new Promise((resolve, reject) => {
    socket.on("open", resolve).on("error", () => void 0);
    socket.on("close", () => {
      isOpen = false;
      server.end();
      reject(new Error("the server has hung up"));
    });
  });
  await server.request("initialize", {
    clientInfo: { name: "pictl", version: import_install4.VERSION },
    capabilities: { experimentalApi: true, optOutNotificationMethods: UNWANTED }
  });
  socket.send(JSON.stringify({ method: "initialized" }));
  return { server, isOpen: () => isOpen };
}
async function listensAt(path) {
  const channel = await (0, import_promises.realpath)(path).then((real) => nodeHost.connect(real)).catch(() => void 0);
  channel?.close();
  return channel !== void 0;
}

// plugins/codex/shared/conversations.ts
var import_install5 = require("./constants.json");

// plugins/codex/shared/conversation.ts
var import_node_crypto = require("node:crypto");
var OUT_OF_REACH = {
  draft: () => "",
  appendToDraft: () => Promise.resolve(false),
  showWarning: () => void 0
};
var Conversation = class {
  id;
  /** It has had a prompt, so a terminal can resume it. */
  isSaved;
  /** It is known which terminal has loaded it, if any has. Until then it has no row. */
  isPlaced = false;
  /** When it last had work. */
  busyAt = nodeHost.now();
  #server;
  #screens;
  #identity;
  #threads;
  #writer;
  /** It has worked with no pane, so its row stays to show the result. */
  #hasWorkedUnseen = false;
  /** `identity` is that of this process, which a row with no pane has. */
  constructor(server, screens, identity, thread) {
    const { cwd, model, modelProvider } = thread;
    const unknown = { approvalPolicy: null, approvalsReviewer: "", sandbox: null };
    this.id = thread.id;
    this.isSaved = thread.preview !== "";
    this.#server = server;
    this.#screens = screens;
    this.#identity = identity;
    this.#threads = new Threads(nodeHost, server, () => this.update());
    this.#threads.show({ thread, cwd, model, modelProvider, ...unknown });
  }
  get isBusy() {
    return this.#threads.state.runs.size > 0;
  }
  get hasPane() {
    return this.#screens.showing(this.id) !== void 0;
  }
  /** Its row has to stay, for nothing else has the text. */
  get hasUnsent() {
    return this.#writer?.hasUnsent() ?? false;
  }
  hear(event) {
    this.#threads.hear(event);
  }
  /** Only a subscriber is told when such a command ends. */
  checkBackground() {
    const threadIds = new Set(this.#threads.state.background.map(({ threadId }) => threadId));
    for (const id of threadIds) this.#threads.findCommands(id).catch(() => void 0);
  }
  /** Call whenever anything may have changed. */
  update() {
    if (this.isBusy) [this.isSaved, this.busyAt] = [true, nodeHost.now()];
    if (!this.isPlaced) return;
    this.#hasWorkedUnseen = !this.hasPane && (this.#hasWorkedUnseen || this.isBusy);
    const mayBeOpen = this.isSaved && this.#screens.mayBeShown(this.id);
    if (this.hasPane || this.#hasWorkedUnseen || mayBeOpen || this.hasUnsent) this.#showRow();
    else inBackground("row", this.#removeRow());
  }
  /** With `isLost`, work that is under way has died with the server. */
  end({ isLost = false } = {}) {
    this.isPlaced = false;
    return this.#removeRow(isLost && this.isBusy ? { isOnPurpose: false } : void 0);
  }
  #showRow() {
    this.#writer?.show(this.#look());
    if (this.#writer) return;
    const id = (0, import_node_crypto.randomBytes)(8).toString("hex");
    const record = { ...this.#identity.record, id, started_at: Date.now(), on_shared_server: true };
    const controls = controlsOf(this.#server, this.#threads, OUT_OF_REACH);
    this.#writer = writeAs({ ...this.#identity, record }, nodeHost, controls, () => this.#look());
  }
  async #removeRow(how) {
    const writer = this.#writer;
    this.#writer = void 0;
    await writer?.stop(how);
  }
  /** A restore would need the terminal's flags and variables, so there are no choices to keep. */
  #look() {
    const { activity, session } = this.#threads.look();
    const { pid, start_ticks } = this.#screens.showing(this.id) ?? this.#identity.record;
    return {
      activity,
      session: { ...session, isRestorable: false, choices: void 0 },
      process: { pid, start_ticks }
    };
  }
};

// plugins/codex/shared/screens.ts
var Screens = class {
  /** By pid. */
  #screens = /* @__PURE__ */ new Map();
  /** The pid that has loaded each conversation. */
  #loaders = /* @__PURE__ */ new Map();
  #joined = /* @__PURE__ */ new Set();
  /**
   * `kept` are the conversations that a terminal would keep hold of if it left them now. It can go
   * back to one of those unheard.
   */
  load(id, terminal, kept) {
    const before = [...this.#screens.get(terminal.pid)?.candidates ?? []];
    const hasLetGo = before.length <= 1 && !before.some((other) => kept.has(other));
    const candidates = new Set(hasLetGo ? [id] : [...before, id]);
    this.#screens.set(terminal.pid, { terminal, candidates, anchor: hasLetGo ? id : void 0 });
    this.#loaders.set(id, terminal.pid);
  }
  /** For the conversations that were loaded before anyone listened. Any terminal may have joined a saved one. */
  inherit(found) {
    const all = new Set(found.map(({ id }) => id));
    for (const { id, terminal } of found) if (terminal) this.load(id, terminal, all);
    for (const { id, isSaved } of found) if (isSaved) this.#doubt(id, all);
  }
  /** Some client has opened a conversation that was loaded already. */
  join(id, kept) {
    this.#joined.add(id);
    this.#doubt(id, kept);
  }
  /** The server has kept an idle conversation for longer than it keeps one that nobody holds. */
  outlast(id) {
    const screen = this.#screenOf(id);
    if (screen?.anchor === id && !this.#joined.has(id)) screen.candidates = /* @__PURE__ */ new Set([id]);
  }
  unload(id) {
    this.#loaders.delete(id);
    this.#joined.delete(id);
    for (const screen of this.#screens.values()) {
      screen.candidates.delete(id);
      if (screen.anchor === id) screen.anchor = void 0;
    }
  }
  forgetEnded(isAlive) {
    for (const pid of this.#screens.keys()) if (!isAlive(pid)) this.#screens.delete(pid);
  }
  /** The terminal that has loaded the conversation, and can be showing no other. */
  showing(id) {
    const screen = this.#screenOf(id);
    return screen?.candidates.size === 1 && screen.candidates.has(id) ? screen.terminal : void 0;
  }
  mayBeShown(id) {
    const screens = [...this.#screens.values()];
    return this.#joined.has(id) || screens.some(({ candidates }) => candidates.has(id));
  }
  #doubt(id, kept) {
    for (const screen of this.#screens.values()) {
      screen.candidates.add(id);
      if (screen.anchor && screen.anchor !== id && kept.has(screen.anchor)) {
        screen.anchor = void 0;
      }
    }
  }
  #screenOf(id) {
    return this.#screens.get(this.#loaders.get(id) ?? 0);
  }
};

// plugins/codex/shared/subscription.ts
var FIRST_RETRY_MS = 20;
var LONGEST_RETRY_MS = 5e3;
var OUTCOME_WITHIN_MS = 300;
var ECHO_WITHIN_MS = 5e3;
var Subscription = class {
  #server;
  #threadId;
  #hear;
  #isWanted = false;
  #isFollowing = false;
  /** When each resume of ours was answered that the server has yet to announce. */
  #echoesDue = [];
  #onChange;
  constructor(server, threadId, hear) {
    this.#server = server;
    this.#threadId = threadId;
    this.#hear = hear;
  }
  /** The server has not announced a resume of ours, so it would not announce a terminal's. */
  get isUnannounced() {
    return this.#echoesDue.some((since) => nodeHost.now() - since > ECHO_WITHIN_MS);
  }
  want(isWanted) {
    this.#isWanted = isWanted;
    this.#onChange?.();
    if (isWanted && !this.#isFollowing) inBackground("subscription", this.#follow());
  }
  /** Call when the server has announced a resume of the thread. Returns whether that was ours. */
  takeEcho() {
    return this.#echoesDue.shift() !== void 0;
  }
  async #follow() {
    this.#isFollowing = true;
    let retryMs = FIRST_RETRY_MS;
    while (this.#isWanted) {
      const resumed = await this.#resume().catch(() => void 0);
      if (resumed) {
        await this.#listen(resumed);
      } else {
        await sleep(nodeHost, retryMs);
        retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
      }
    }
    this.#isFollowing = false;
  }
  #resume() {
    const initialTurnsPage = { limit: 1, itemsView: "full" };
    const params = { threadId: this.#threadId, excludeTurns: true, initialTurnsPage };
    return this.#server.request("thread/resume", params);
  }
  async #listen(resumed) {
    this.#echoesDue.push(nodeHost.now());
    missedEvents(resumed).forEach(this.#hear);
    while (this.#isWanted || await this.#isWantedAgain()) {
      await new Promise((resolve) => {
        this.#onChange = resolve;
      });
    }
    const unsubscribing = this.#server.request("thread/unsubscribe", { threadId: this.#threadId });
    await unsubscribing.catch(() => void 0);
  }
  async #isWantedAgain() {
    await sleep(nodeHost, OUTCOME_WITHIN_MS);
    return this.#isWanted;
  }
};
function missedEvents({ thread, sandbox, initialTurnsPage, ...settings }) {
  const threadId = thread.id;
  const threadSettings = { ...settings, sandboxPolicy: sandbox };
  const events = [
    { method: "thread/settings/updated", params: { threadId, threadSettings } },
    { method: "joined", params: { threadId } }
  ];
  const turn = initialTurnsPage?.data[0];
  if (turn?.status !== "inProgress") return events;
  events.push({ method: "turn/started", params: { threadId, turn } });
  for (const item of turn.items) {
    const params = { threadId, item };
    events.push({ method: "item/started", params });
    const hasEnded = item.status ? item.status !== "inProgress" : item.completedAtMs;
    if (hasEnded) events.push({ method: "item/completed", params });
  }
  return events;
}

// plugins/codex/shared/conversations.ts
var UNLOADED_WITHIN_MS = 75e3;
var Conversations = class {
  #server;
  #identity;
  #screens = new Screens();
  /** Changes of screens count in the order in which they were heard, however long a port takes to look up. */
  #inOrder = takingTurns("screens");
  /** By thread. A thread that is being read, or is of no interest, has nothing. */
  #threads = /* @__PURE__ */ new Map();
  /** The threads that a resume has just loaded. The server is about to announce that resume too. */
  #justLoaded = /* @__PURE__ */ new Set();
  /** The unloaded conversations whose rows stay, by thread. */
  #withUnsent = /* @__PURE__ */ new Map();
  #hasInherited = false;
  constructor(server, identity) {
    this.#server = server;
    this.#identity = identity;
  }
  get all() {
    const loaded = [...this.#threads.values()].flatMap((it) => it?.conversation ?? []);
    return [.../* @__PURE__ */ new Set([...loaded, ...this.#withUnsent.values()])];
  }
  /** Takes in what is loaded already. */
  async start() {
    const { data } = await this.#server.request("thread/loaded/list", {});
    for (const id of data.sort()) await this.#read(id);
    this.#hasInherited = true;
    const inherited = this.all;
    await this.#inOrder(async () => {
      const found = [];
      for (const { id, isSaved } of inherited) {
        found.push({ id, isSaved, terminal: await this.#terminalOf(id) });
      }
      this.#screens.inherit(found);
      for (const conversation of inherited) conversation.isPlaced = true;
    });
    this.#updateAll();
  }
  hear(message) {
    const notice = message;
    switch (notice.method) {
      case "thread/started":
        this.#follow(notice.params.thread);
        break;
      // The server tells everyone a thread's goal whenever anyone resumes it.
      case "thread/goal/cleared":
      case "thread/goal/updated":
        if (!notice.params.turnId) this.#onResume(notice.params.threadId);
        break;
      case "thread/status/changed":
        if (notice.params.status.type === "notLoaded") this.#forget(notice.params.threadId);
        else this.#onStatus(notice.params.threadId, notice.params.status);
        break;
      default:
        if (message.params) this.#threads.get(notice.params.threadId)?.conversation.hear(notice);
    }
  }
  /** Call at least every few seconds, for what has no event. */
  check() {
    this.#screens.forgetEnded((pid) => succeeds(() => process.kill(pid, 0)));
    for (const conversation of this.#withUnsent.values()) this.#endUnlessUnsent(conversation);
    const missesResumes = [...this.#threads].some(
      ([id, it]) => it?.conversation.id === id && it.subscription.isUnannounced
    );
    for (const conversation of this.all) {
      const { id, isBusy, isSaved, busyAt } = conversation;
      if (!isBusy && nodeHost.now() - busyAt > UNLOADED_WITHIN_MS) this.#screens.outlast(id);
      if (missesResumes && isSaved) this.#screens.join(id, this.#kept());
      conversation.checkBackground();
    }
    this.#updateAll();
  }
  async #read(threadId) {
    if (this.#threads.has(threadId)) return;
    this.#threads.set(threadId, void 0);
    const reading = this.#server.request("thread/read", { threadId });
    const thread = (await reading.catch(() => void 0))?.thread;
    if (!thread || thread.status.type === "notLoaded") this.#threads.delete(threadId);
    else this.#follow(thread);
  }
  #follow(thread) {
    const { id: threadId, status } = thread;
    if (this.#threads.get(threadId)) return;
    const kept = this.#kept();
    const conversation = this.#conversationOf(thread);
    this.#withUnsent.delete(threadId);
    this.#threads.set(threadId, void 0);
    if (!conversation) return;
    const subscription = new Subscription(this.#server, threadId, (it) => conversation.hear(it));
    this.#threads.set(threadId, { conversation, subscription });
    this.#onStatus(threadId, status);
    if (conversation.id !== threadId || !this.#hasInherited) return;
    this.#changeScreens(async () => {
      const terminal = await this.#terminalOf(threadId).catch(() => {
        this.#screens.join(threadId, kept);
      });
      if (terminal) this.#screens.load(threadId, terminal, kept);
      conversation.isPlaced = this.#threads.get(threadId)?.conversation === conversation;
    });
  }
  #conversationOf(thread) {
    const { id, parentThreadId, forkedFromId, threadSource, ephemeral } = thread;
    const isSide = ephemeral || threadSource === "tui_side_chat";
    const origin = parentThreadId ?? (isSide && forkedFromId);
    const around = origin ? this.#threads.get(origin)?.conversation : void 0;
    if (around || parentThreadId || ephemeral) return around;
    const known = this.#withUnsent.get(id);
    return known ?? new Conversation(this.#server, this.#screens, this.#identity, thread);
  }
  #onStatus(threadId, status) {
    const followed = this.#threads.get(threadId);
    followed?.conversation.hear({ method: "thread/status/changed", params: { threadId, status } });
    followed?.subscription.want(status.type === "active");
    if (this.#threads.has(threadId)) return;
    if (this.#hasInherited) this.#justLoaded.add(threadId);
    nodeHost.after(ECHO_WITHIN_MS, () => this.#justLoaded.delete(threadId));
    inBackground("thread", this.#read(threadId));
  }
  #onResume(threadId) {
    const followed = this.#threads.get(threadId);
    if (this.#justLoaded.delete(threadId) || followed?.subscription.takeEcho()) return;
    if (followed?.conversation.id !== threadId) return;
    const kept = this.#kept();
    for (const conversation of this.all) conversation.busyAt = nodeHost.now();
    this.#changeScreens(() => this.#screens.join(threadId, kept));
  }
  #forget(threadId) {
    const followed = this.#threads.get(threadId);
    this.#threads.delete(threadId);
    this.#justLoaded.delete(threadId);
    if (!followed) return;
    const { conversation, subscription } = followed;
    subscription.want(false);
    if (conversation.id !== threadId) {
      conversation.hear({ method: "thread/closed", params: { threadId } });
      return;
    }
    for (const [id, it] of this.#threads) if (it?.conversation === conversation) this.#forget(id);
    this.#withUnsent.set(threadId, conversation);
    this.#endUnlessUnsent(conversation);
    this.#changeScreens(() => this.#screens.unload(threadId));
  }
  #endUnlessUnsent(unloaded) {
    if (unloaded.hasUnsent) return;
    this.#withUnsent.delete(unloaded.id);
    inBackground("row", unloaded.end());
  }
  /** A terminal keeps hold of a conversation that it leaves at work, or before its first prompt. */
  #kept() {
    return new Set(this.all.filter((it) => it.isBusy || !it.isSaved).map(({ id }) => id));
  }
  #changeScreens(change) {
    const changing = this.#inOrder(change).then(() => this.#updateAll());
    inBackground("screens", changing);
  }
  #updateAll() {
    for (const conversation of this.all) conversation.update();
  }
  /** Each terminal gives the threads that it loads an MCP server, on a port of its own. */
  async #terminalOf(threadId) {
    const params = { threadId, serverName: "codex_tui", detail: "toolsAndAuthOnly" };
    const listing = this.#server.request("mcpServerStatus/list", params);
    const origin = (await listing.catch(ifRefused))?.data[0]?.httpOrigin ?? "";
    const port = /^http:\/\/127\.0\.0\.1:(\d+)$/.exec(origin)?.[1];
    if (!port) return void 0;
    const printed = await outputOf(nodeHost, [import_install5.PICTL, "plugin", "listener", "codex", port], PATIENTLY);
    return JSON.parse(printed) ?? void 0;
  }
};

// plugins/codex/shared/watch.ts
var CHECK_INTERVAL_MS = 1e3;
var IDLE_CHECK_INTERVAL_MS = 5e3;
var IDLE_AFTER_MS2 = 1e4;
async function watchSharedServer(socket, marker) {
  const readMarker = () => nodeHost.read(marker).catch(() => void 0);
  const installed = await readMarker();
  const { home, record, reach } = await identify(nodeHost, "codex");
  const identity = { home, record: { ...record, tmux: null, launch: null }, handover: null, reach };
  await removeLeftovers(`${home}/live`);
  let conversations = void 0;
  let heardAt = nodeHost.now();
  const connection = await connect2(socket, (message) => {
    heardAt = nodeHost.now();
    conversations?.hear(message);
  });
  conversations = new Conversations(connection.server, identity);
  const signalled = new AbortController();
  for (const signal of EXIT_SIGNALS) process.on(signal, () => signalled.abort());
  async function pause() {
    const isIdle = connection.isOpen() && nodeHost.now() - heardAt > IDLE_AFTER_MS2;
    const ms = isIdle ? IDLE_CHECK_INTERVAL_MS : CHECK_INTERVAL_MS;
    await (0, import_promises3.setTimeout)(ms, void 0, { signal: signalled.signal }).catch(() => void 0);
  }
  async function isWanted(all) {
    const now = await readMarker();
    if (signalled.signal.aborted || now === void 0) return false;
    const hasPanes = all.some(({ hasPane }) => hasPane);
    if (connection.isOpen()) return hasPanes || now === installed || all.some((it) => it.hasUnsent);
    return hasPanes && !await listensAt(socket);
  }
  await conversations.start();
  while (await isWanted(conversations.all)) {
    const lost = conversations.all.filter(({ hasPane }) => !hasPane && !connection.isOpen());
    await Promise.all(lost.map((conversation) => conversation.end({ isLost: true })));
    conversations.check();
    await pause();
  }
  const isLost = !connection.isOpen();
  await Promise.all(conversations.all.map((conversation) => conversation.end({ isLost })));
}
async function removeLeftovers(live) {
  for (const name of (await (0, import_promises2.readdir)(live)).filter((name2) => name2.endsWith(".json"))) {
    const path = `${live}/${name}`;
    const record = parseJson(await nodeHost.read(path).catch(() => ""));
    if (record?.agent === "codex" && record.on_shared_server) await nodeHost.remove(path);
  }
}

// plugins/codex/index.ts
var [role, ...args] = process.argv.slice(2);
if (role === "launch") {
  launch(args.slice(1), args[0]).catch((error) => {
    console.error(`pictl: cannot start Codex: ${String(error)}`);
    process.exit(1);
  });
} else if (role === "shared") {
  const [socket = "", marker = ""] = args;
  watchSharedServer(socket, marker).then(
    () => process.exit(0),
    () => process.exit(1)
  );
}
