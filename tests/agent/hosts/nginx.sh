#!/usr/bin/env bash
# nginx opens LuaJIT in its master, and forks workers that clear their environment and change user.
# shellcheck source-path=SCRIPTDIR/..
source "$(dirname "$0")/../harness.sh"
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$scratch"' EXIT
chmod 755 .
usr=$root/.tools/nginx-lua/usr
LD_LIBRARY_PATH=$(dirname "$usr"/lib/*/libluajit-5.1.so.2)
export LD_LIBRARY_PATH LUA_PATH="$usr/share/lua/5.1/?.lua;;"

# serve NAME WRAPPER...
serve() {
  local port
  port=$(free_port)
  cat >nginx.conf <<END
load_module $usr/lib/nginx/modules/ndk_http_module.so;
load_module $usr/lib/nginx/modules/ngx_http_lua_module.so;
daemon off;
worker_processes 2;
pid $scratch/nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path $scratch; proxy_temp_path $scratch; fastcgi_temp_path $scratch;
  uwsgi_temp_path $scratch; scgi_temp_path $scratch;
  init_by_lua_block { count_primes = dofile "$scratch/primes.lua" }
  server {
    listen 127.0.0.1:$port;
    location /primes { content_by_lua_block { ngx.sleep(0.001) ngx.print(count_primes(9000), " primes") } }
    location /fail { content_by_lua_block { error "on purpose" } }
  }
}
END
  cp "$here/primes.lua" .
  "${@:2}" nginx -p "$scratch" -e "$scratch/$1.log" -c nginx.conf &
  server=$!
  answers "$port" 30 /primes /fail >"$1"
  kill -QUIT "$server"
  wait "$server"
  server=
}

serve expected
expect_text expected '^200	1117 primes$'
serve actual perilune-run --profile-out run.plcap --
expect_same expected actual
perilune-report run.plcap --view top --top 1 >hottest
expect_text hottest 'is_prime \([^;]*primes.lua:2\)'
perilune-report run.plcap >summary
expect_text summary 'LuaJIT 2.1, .* workers'
expect_text summary 'outside the VM'
