// cpp-httplib, as Quern sets it up. It is slow to compile, so only http_server.cc includes it.
#pragma once

#include <zlib.h>

// The library has no setting for the level, and the usual one is slower than a network.
#undef Z_DEFAULT_COMPRESSION
#define Z_DEFAULT_COMPRESSION Z_BEST_SPEED

#define CPPHTTPLIB_OPENSSL_SUPPORT
#define CPPHTTPLIB_ZLIB_SUPPORT
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
// Some clients send a whole script in the URL. A line has room for more, so that a URL that is
// somewhat too long gets an answer that says so.
#define CPPHTTPLIB_REQUEST_URI_MAX_LENGTH (1 << 20)
#define CPPHTTPLIB_MAX_LINE_LENGTH (8 << 20)
// Cookies for the same domain come along with a browser's events.
#define CPPHTTPLIB_HEADER_MAX_LENGTH (32 << 10)
// How often an idle connection looks whether the server is stopping. A request wakes it at once.
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 100000

#include <httplib.h>
