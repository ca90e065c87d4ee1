#nullable enable
using System;
using Lockstep.Netcode.Interop;

namespace Lockstep.Netcode
{
    /// <summary>What else a replay may be given. It reads these once, when it is made.</summary>
    public sealed class ReplayOptions
    {
        /// <summary>The clients' content, for a relayed match. Any other holds its own.</summary>
        public ReadOnlyMemory<byte> Content { get; set; }

        /// <summary>Called after each step, but not during a seek.</summary>
        public FrameHandler? OnFrame { get; set; }

        /// <summary>Called before that for each cue, whichever seat it is for.</summary>
        public Action<Cue>? OnCue { get; set; }
    }

    /// <summary>A replay at one moment.</summary>
    public readonly struct ReplayStatus
    {
        readonly NativeReplayStatus status;

        internal ReplayStatus(in NativeReplayStatus status, string room, string message) =>
            (this.status, Room, Message) = (status, room, message);

        /// <summary>The room's id.</summary>
        public string Room { get; }

        /// <summary>Empty, or what is wrong, to show: the file is damaged, the game has failed or
        /// diverged, or a seek has failed.</summary>
        public string Message { get; }

        /// <summary>The number of the last frame that was run; 0 at the start.</summary>
        public int Frame => status.Frame;

        /// <summary>The number of the last frame that there is.</summary>
        public int LastFrame => status.LastFrame;

        /// <summary>How many seats the room had, taken or not.</summary>
        public int Seats => status.Seats;

        /// <summary>The match's frames per second.</summary>
        public int TickHz => status.TickHz;

        /// <summary>The first frame that was found to differ from its recorded checksum, or
        /// 0.</summary>
        public int DivergedFrame => status.DivergedFrame;

        /// <summary>Of the state after the last checked frame that was reached.</summary>
        public ulong Checksum => status.Checksum;
    }

    /// <summary>A recorded match, with its own copy of the game. Keep it to one thread at a time,
    /// and dispose of it. Its methods are not for a callback, and throw what the game or a callback
    /// threw. For a game in C#, use <see cref="Replay{TMatch}"/>.</summary>
    public unsafe class Replay : IDisposable
    {
        readonly Host host;
        IntPtr handle;

        /// <summary>Opens the bytes of a replay file at frame 0, with a game in a native
        /// library: what its <c>ls_game_entry</c> returned.</summary>
        /// <exception cref="ArgumentException">It is no replay of this game.</exception>
        /// <exception cref="DllNotFoundException">The native library is missing or too old.</exception>
        public Replay(IntPtr nativeGame, ReadOnlyMemory<byte> file, ReplayOptions? options = null)
            : this(new Host(nativeGame), file, options)
        {
        }

        private protected Replay(Host host, ReadOnlyMemory<byte> file, ReplayOptions? options)
        {
            this.host = host;
            handle = host.Open(error => Open(host, file.Span, options ?? new ReplayOptions(), error));
        }

        /// <summary>Where it is now.</summary>
        public ReplayStatus Status
        {
            get
            {
                var status = new NativeReplayStatus { Size = sizeof(NativeReplayStatus) };
                Library.ls_replay_get_status(Handle, &status);
                return new ReplayStatus(status, host.Strings.Of(status.Room), host.Strings.Of(status.Message));
            }
        }

        /// <summary>A native game's match; zero after a seek has failed.</summary>
        public IntPtr NativeMatch => Library.ls_replay_match(Handle);

        IntPtr Handle => handle != IntPtr.Zero ? handle : throw new ObjectDisposedException(nameof(Replay));

        /// <summary>Runs the next frame. False if there is none.</summary>
        public bool Step()
        {
            using (host.Enter())
                return Library.ls_replay_step(Handle) != 0;
        }

        /// <summary>Runs the frames that fall in the next seconds of the match. Multiply your
        /// frame's time by the speed that you want. False once the last has been run.</summary>
        public bool Advance(double seconds)
        {
            using (host.Enter())
                return Library.ls_replay_advance(Handle, seconds) != 0;
        }

        /// <summary>Goes forwards or back to the state at that frame, or at the nearest that there
        /// is.</summary>
        /// <exception cref="InvalidOperationException">The game refused a stored snapshot, so the
        /// replay has no match any more.</exception>
        public void Seek(int frame)
        {
            using (host.Enter())
            {
                if (Library.ls_replay_seek(Handle, Math.Max(frame, 0)) != 0)
                    return;
            }
            throw new InvalidOperationException(Status.Message);
        }

        /// <summary>Frees the replay and its match.</summary>
        public void Dispose()
        {
            host.Close(ref handle, Library.ls_replay_close);
            GC.SuppressFinalize(this);
        }

        static IntPtr Open(Host host, ReadOnlySpan<byte> file, ReplayOptions options, NativeSink error)
        {
            (host.OnFrame, host.OnCue) = (options.OnFrame, options.OnCue);
            fixed (byte* bytes = file, content = options.Content.Span)
            {
                var config = new NativeReplayConfig
                {
                    Size = sizeof(NativeReplayConfig),
                    Game = host.NativeGame,
                    File = new NativeBytes(bytes, file.Length),
                    Content = new NativeBytes(content, options.Content.Length),
                    OnFrame = Callbacks.OnFrame.If(options.OnFrame),
                    OnCue = Callbacks.OnCue.If(options.OnCue),
                };
                return Library.ls_replay_open(&config, error);
            }
        }
    }

    /// <summary>A <see cref="Replay"/> of a game in C#.</summary>
    public sealed class Replay<TMatch> : Replay where TMatch : class, IMatch
    {
        /// <summary>Opens the bytes of a replay file at frame 0.</summary>
        /// <exception cref="ArgumentException">It is no replay of this game.</exception>
        /// <exception cref="DllNotFoundException">The native library is missing or too old.</exception>
        public Replay(Game<TMatch> game, ReadOnlyMemory<byte> file, ReplayOptions? options = null)
            : base(new Host<TMatch>(game), file, options)
        {
        }

        /// <summary>The match at the status's frame. Only read it.</summary>
        /// <exception cref="InvalidOperationException">A seek has failed.</exception>
        public TMatch Match =>
            HostedMatch<TMatch>.StateOf(NativeMatch) ?? throw new InvalidOperationException(Status.Message);
    }
}
