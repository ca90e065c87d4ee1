#nullable enable
using System;
using Lockstep.Netcode.Interop;

namespace Lockstep.Netcode
{
    /// <summary>One player's or spectator's connection to a match, with its own copy of the game.
    /// It has no thread: call <see cref="Update(uint)"/> once for each frame that you draw. Keep it
    /// to one thread at a time, and dispose of it. For a game in C#, use
    /// <see cref="Client{TMatch}"/>.</summary>
    public unsafe class Client : IDisposable
    {
        readonly Host host;
        IntPtr handle;

        /// <summary>Starts to connect, with a game in a native library.</summary>
        /// <param name="nativeGame">What its <c>ls_game_entry</c> returned.</param>
        /// <param name="options">How to join.</param>
        /// <exception cref="ArgumentException">The game or the options cannot work.</exception>
        /// <exception cref="DllNotFoundException">The native library is missing or too old.</exception>
        public Client(IntPtr nativeGame, ClientOptions options) : this(new Host(nativeGame), options)
        {
        }

        private protected Client(Host host, ClientOptions options)
        {
            this.host = host;
            handle = host.Open(error => Open(host, options, error));
        }

        /// <summary>How it is doing now.</summary>
        public ClientStatus Status
        {
            get
            {
                var status = new NativeClientStatus { Size = sizeof(NativeClientStatus) };
                Library.ls_client_get_status(Handle, &status);
                return new ClientStatus(status, host.Strings.Of(status.Room), host.Strings.Of(status.Message));
            }
        }

        /// <summary>A native game's confirmed match, or zero. Good until the next update.</summary>
        public IntPtr NativeMatch => Library.ls_client_match(Handle);

        /// <summary>A native game's match to draw, or zero. Good until the next update.</summary>
        public IntPtr NativePredictedMatch => Library.ls_client_predicted_match(Handle);

        /// <summary>Where to draw the player's own character: ahead of the confirmed state by the
        /// inputs on their way. Null if the game predicts none.</summary>
        public CharacterPose? Pose
        {
            get
            {
                NativePose pose;
                return Library.ls_client_pose(Handle, &pose) != 0 ? pose.ToPose(host.Strings) : null;
            }
        }

        IntPtr Handle => handle != IntPtr.Zero ? handle : throw new ObjectDisposedException(nameof(Client));

        /// <summary>Does all the client's work, and never blocks. It then throws the first
        /// exception that the game or a callback threw meanwhile. Not from a callback.</summary>
        /// <param name="buttons">What is held now: the first word of your input.</param>
        public ClientState Update(uint buttons)
        {
            using (host.Enter())
                return Library.ls_client_update(Handle, buttons);
        }

        /// <inheritdoc cref="Update(uint)"/>
        /// <param name="input">The words of your input. Any that you leave out are zero.</param>
        public ClientState Update(ReadOnlySpan<uint> input)
        {
            if (input.Length > host.InputWords)
                throw new ArgumentException($"The input has {input.Length} words, but the game takes {host.InputWords}.");
            uint* words = stackalloc uint[Library.MaxInputWords];
            input.CopyTo(new Span<uint>(words, Library.MaxInputWords));
            using (host.Enter())
                return Library.ls_client_update_words(Handle, words);
        }

        /// <summary>Sends bytes that reach every step as a <see cref="FrameEventKind.Command"/>,
        /// once and in order. False, to try again later, if they are more than the status's
        /// <see cref="ClientStatus.CommandBytes"/>.</summary>
        /// <exception cref="ArgumentException">The game takes no command of that size.</exception>
        public bool TrySend(ReadOnlySpan<byte> command)
        {
            if (command.IsEmpty || command.Length > host.MaxCommandBytes)
                throw new ArgumentException($"The command has {command.Length} bytes, but the game takes 1 to {host.MaxCommandBytes}.");
            fixed (byte* data = command)
                return Library.ls_client_command(Handle, data, (nuint)command.Length) != 0;
        }

        /// <summary>Gives up the seat. Not from a callback.</summary>
        public void Dispose()
        {
            host.Close(ref handle, Library.ls_client_close);
            GC.SuppressFinalize(this);
        }

        static IntPtr Open(Host host, ClientOptions options, NativeSink error)
        {
            (host.OnFrame, host.OnCue, host.OnPredictedCue) = (options.OnFrame, options.OnCue, options.OnPredictedCue);
            using var texts = new Arena();
            fixed (byte* content = options.Content.Span)
            {
                var config = new NativeClientConfig
                {
                    Size = sizeof(NativeClientConfig),
                    BufferFrames = options.BufferFrames,
                    Game = host.NativeGame,
                    Ticket = texts.Add(options.Ticket),
                    Server = texts.Add(options.Server),
                    ServerKey = texts.Add(options.ServerKey),
                    Name = texts.Add(options.Name),
                    Watch = texts.Add(options.Watch),
                    Content = new NativeBytes(content, options.Content.Length),
                    OnFrame = Callbacks.OnFrame.If(options.OnFrame),
                    OnCue = Callbacks.OnCue.If(options.OnCue),
                    RollbackFrames = options.RollbackFrames,
                    InputDelayFrames = options.InputDelayFrames,
                    OnPredictedCue = Callbacks.OnPredictedCue.If(options.OnPredictedCue),
                };
                return Library.ls_client_open(&config, error);
            }
        }
    }

    /// <summary>A <see cref="Client"/> of a game in C#.</summary>
    public sealed class Client<TMatch> : Client where TMatch : class, IMatch
    {
        /// <summary>Starts to connect. It blocks only to look up a host's name.</summary>
        /// <exception cref="ArgumentException">The game or the options cannot work.</exception>
        /// <exception cref="DllNotFoundException">The native library is missing or too old.</exception>
        public Client(Game<TMatch> game, ClientOptions options) : base(new Host<TMatch>(game), options)
        {
        }

        /// <summary>The match at the confirmed frame; null until one has been loaded. Only read it,
        /// and ask again after each update.</summary>
        public TMatch? Match => HostedMatch<TMatch>.StateOf(NativeMatch);

        /// <summary>The match to draw: with rollback the predicted one, and otherwise the confirmed
        /// one. Only read it, and ask again after each update. A game that uses globals has one
        /// match, into which this and <see cref="Match"/> each load their state.</summary>
        public TMatch? PredictedMatch => HostedMatch<TMatch>.StateOf(NativePredictedMatch);
    }
}
