#nullable enable
using System;
using Lockstep.Netcode.Interop;

namespace Lockstep.Netcode
{
    /// <summary>Makes a program into a game that <c>--game</c> takes. Start its <c>Main</c> with
    /// <c>if (Worker.IsRequested) return Worker.Run(game);</c></summary>
    public static class Worker
    {
        /// <summary>The server, or one of Lockstep's tools, started this process.</summary>
        public static bool IsRequested => Environment.GetEnvironmentVariable("LOCKSTEP_WORKER") != null;

        /// <summary>Runs the game's matches on this thread until there are no more, and gives the
        /// status to exit with. An exception in a hook is printed with its stack, which goes to the
        /// server's log, and ends the process as a crash would.</summary>
        /// <exception cref="DllNotFoundException">The native library is missing or too old.</exception>
        /// <exception cref="PlatformNotSupportedException">Workers run on Linux alone.</exception>
        public static int Run<TMatch>(Game<TMatch> game) where TMatch : class, IMatch
        {
            using var host = new Host<TMatch>(game, isWorker: true);
            using (host.Enter())
                return Library.RunWorker(host.NativeGame);
        }
    }
}
