#nullable enable
using System;
using System.Runtime.ExceptionServices;
using System.Text;

namespace Lockstep.Netcode.Interop
{
    /// <summary>The managed side of one client, replay or worker: where the library's calls back
    /// end up, and where their exceptions wait until it has returned.</summary>
    unsafe class Host : IDisposable
    {
        const int CrashStatus = 70; // EX_SOFTWARE

        // A game's `create` is given no context, so callbacks find their host by the thread.
        [ThreadStatic] static Host? current;

        readonly bool isWorker;
        bool isEntered;
        Exception? waiting;

        public Host(IntPtr nativeGame, bool isWorker = false)
        {
            Library.Check();
            (NativeGame, this.isWorker) = (nativeGame, isWorker);
        }

        public static Host Current => current!;

        public IntPtr NativeGame { get; protected set; }
        public int InputWords { get; protected set; } = Library.MaxInputWords;
        public int MaxCommandBytes { get; protected set; } = Library.MaxCommandBytes;
        public StringCache Strings { get; } = new StringCache();
        public Sink Refusal { get; } = new Sink();
        public FrameHandler? OnFrame { get; set; }
        public Action<Cue>? OnCue { get; set; }
        public PredictedCueHandler? OnPredictedCue { get; set; }

        /// <summary>Hold the result around any call into the library that may call back.</summary>
        public Scope Enter()
        {
            if (isEntered)
                throw new InvalidOperationException("This cannot be called from a hook or a callback.");
            return new Scope(this);
        }

        /// <summary>Gives what a function such as `ls_client_open` does. Otherwise it disposes of
        /// the host, and throws the reason.</summary>
        public IntPtr Open(Func<NativeSink, IntPtr> open)
        {
            IntPtr handle = IntPtr.Zero;
            Scope scope = Enter();
            try
            {
                handle = open(new NativeSink { Write = Callbacks.OnRefusal.Address });
            }
            finally
            {
                scope.Leave();
                if (handle == IntPtr.Zero)
                    Dispose();
            }
            return handle != IntPtr.Zero
                ? handle
                : throw new ArgumentException(Encoding.UTF8.GetString(Refusal.Written), waiting);
        }

        /// <summary>Closes a handle that is still open, and disposes of the host.</summary>
        public void Close(ref IntPtr handle, Action<IntPtr> close)
        {
            using (Enter())
            {
                IntPtr closing = handle;
                handle = IntPtr.Zero;
                close(closing);
                Dispose();
            }
        }

        /// <summary>A hook threw. A worker's match cannot go on, and the server must not be told
        /// that it has.</summary>
        public void Fail(Exception thrown)
        {
            Report(thrown);
            if (isWorker)
                Environment.Exit(CrashStatus);
        }

        /// <summary>A hook that may refuse threw, which is its reason.</summary>
        public void Refuse(Exception thrown, NativeSink error)
        {
            Report(thrown);
            var reason = new Sink();
            reason.Write(thrown.Message);
            error.Put(reason);
        }

        public virtual object OpenContent(ReadOnlySpan<byte> content) => throw new NotSupportedException();

        public virtual HostedMatch Create(NativeSetup* setup) => throw new NotSupportedException();

        public virtual void Dispose()
        {
        }

        void Report(Exception thrown)
        {
            // The parent quotes a worker's last line, so that one says what went wrong.
            if (isWorker)
                Console.Error.WriteLine($"{thrown}\n{thrown.GetType()}: {thrown.Message}");
            else
                waiting ??= thrown;
        }

        /// <summary>Its end throws what a callback threw.</summary>
        public readonly ref struct Scope
        {
            readonly Host host;
            readonly Host? outer;

            public Scope(Host host)
            {
                (this.host, outer) = (host, current);
                (current, host.isEntered) = (host, true);
            }

            public void Leave() => (current, host.isEntered) = (outer, false);

            public void Dispose()
            {
                Leave();
                Exception? thrown = host.waiting;
                host.waiting = null;
                if (thrown != null)
                    ExceptionDispatchInfo.Throw(thrown);
            }
        }
    }
}
