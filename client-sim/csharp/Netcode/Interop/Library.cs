#nullable enable
// These platforms link a plug-in into the player. Define the symbol yourself for any other.
#if (UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS) && !UNITY_EDITOR
#define LOCKSTEP_STATIC
#endif
using System;
using System.Runtime.InteropServices;

namespace Lockstep.Netcode.Interop
{
    /// <summary>The functions of liblockstep. A C bool is a byte here.</summary>
    static unsafe class Library
    {
        public const int GameInterface = 2, MaxInputWords = 16, MaxCommandBytes = 16384, DefaultCommandBytes = 128;

#if LOCKSTEP_STATIC
        const string Name = "__Internal";
#else
        const string Name = "lockstep";
#endif
        const CallingConvention C = CallingConvention.Cdecl;
        const string Remedy =
            "The package Lockstep.Netcode has it for 64-bit Windows and Linux: add that package, and remove any other " +
            "lockstep.dll or liblockstep.so. For another platform, build it from the same release as this code, " +
            "with Meson's option -Dclient_only=true.";

        /// <summary>Libraries only ever gain functions, so this calls the newest that is bound.</summary>
        public static void Check()
        {
            try
            {
                ls_replay_close(IntPtr.Zero);
            }
            catch (EntryPointNotFoundException cause)
            {
                throw new DllNotFoundException("Lockstep's native library is older than its C# code. " + Remedy, cause);
            }
            catch (Exception cause) when (cause is DllNotFoundException or BadImageFormatException)
            {
                throw new DllNotFoundException("Lockstep's native library is missing, or does not load. " + Remedy, cause);
            }
        }

        public static int RunWorker(IntPtr game)
        {
#if !LOCKSTEP_STATIC
            if (RuntimeInformation.IsOSPlatform(OSPlatform.Linux))
                return ls_worker_main(game);
#endif
            throw new PlatformNotSupportedException("A worker runs beside lockstepd, on Linux.");
        }

#if !LOCKSTEP_STATIC
        [DllImport(Name, CallingConvention = C)]
        static extern int ls_worker_main(IntPtr game);
#endif

        [DllImport(Name, CallingConvention = C)]
        public static extern IntPtr ls_client_open(NativeClientConfig* config, NativeSink error);

        [DllImport(Name, CallingConvention = C)]
        public static extern void ls_client_close(IntPtr client);

        [DllImport(Name, CallingConvention = C)]
        public static extern ClientState ls_client_update(IntPtr client, uint buttons);

        [DllImport(Name, CallingConvention = C)]
        public static extern ClientState ls_client_update_words(IntPtr client, uint* words);

        [DllImport(Name, CallingConvention = C)]
        public static extern void ls_client_get_status(IntPtr client, NativeClientStatus* status);

        [DllImport(Name, CallingConvention = C)]
        public static extern IntPtr ls_client_match(IntPtr client);

        [DllImport(Name, CallingConvention = C)]
        public static extern IntPtr ls_client_predicted_match(IntPtr client);

        [DllImport(Name, CallingConvention = C)]
        public static extern byte ls_client_pose(IntPtr client, NativePose* pose);

        [DllImport(Name, CallingConvention = C)]
        public static extern byte ls_client_command(IntPtr client, byte* data, nuint size);

        [DllImport(Name, CallingConvention = C)]
        public static extern IntPtr ls_replay_open(NativeReplayConfig* config, NativeSink error);

        [DllImport(Name, CallingConvention = C)]
        public static extern void ls_replay_close(IntPtr replay);

        [DllImport(Name, CallingConvention = C)]
        public static extern byte ls_replay_step(IntPtr replay);

        [DllImport(Name, CallingConvention = C)]
        public static extern byte ls_replay_advance(IntPtr replay, double seconds);

        [DllImport(Name, CallingConvention = C)]
        public static extern byte ls_replay_seek(IntPtr replay, int frame);

        [DllImport(Name, CallingConvention = C)]
        public static extern IntPtr ls_replay_match(IntPtr replay);

        [DllImport(Name, CallingConvention = C)]
        public static extern void ls_replay_get_status(IntPtr replay, NativeReplayStatus* status);
    }
}
