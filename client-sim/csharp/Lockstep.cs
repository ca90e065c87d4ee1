// The first binding of liblockstep, for the programs that were written against it. It stands alone:
// add this file to a project, and put the native library where that loads plug-ins from.
// For new code use the namespace Lockstep.Netcode, from the NuGet or the Unity package.
#if NETCOREAPP3_0_OR_GREATER || NETSTANDARD2_1_OR_GREATER || UNITY_2020_2_OR_NEWER
#pragma warning disable 8600, 8601, 8602, 8603, 8604, 8618, 8625 // It has no nullable annotations.
#endif
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Lockstep
{
    public enum State : uint
    {
        Connecting, Queued, Loading, Waiting, Playing, Reconnecting, Ended, Failed,
    }

    public enum EventKind : uint { Join = 1, Leave, Command, Admin }

    public struct Event
    {
        public EventKind Kind;
        public uint Seat;
        public byte[] Data;
    }

    /// <summary>One step's worth of input. It is reused, so copy what you keep.</summary>
    public sealed class Frame
    {
        public uint Number;
        public uint[] Inputs = new uint[0];
        public bool[] Filled = new bool[0];
        public readonly List<Event> Events = new List<Event>();
    }

    public struct Cue
    {
        public uint Frame, Seat;
        public string Kind, Value, Subject;
    }

    public struct Pose
    {
        public float X, Y, Z, FacingDegrees;
        public string Animation;
        public uint AnimationFrame;
    }

    public struct Setup
    {
        public ulong Seed;
        public uint Seats, TickHz, Rules;
        public string World;
        public byte[] Content, Progress;
    }

    /// <summary>The state of a game that is written in C#.</summary>
    public interface IMatch
    {
        void Step(Frame frame);
        /// <summary>Equal states must give equal bytes.</summary>
        byte[] Save();
        /// <summary>The bytes come from a network: refuse any that are no state.</summary>
        bool Load(byte[] snapshot);
    }

    public sealed class Game
    {
        public string Name;
        public uint Rules, TickHz, LegalBits, PressBits;
        public Func<Setup, IMatch> Create;
    }

    /// <summary>Give one of Game and NativeGame, and one of Ticket and Server.</summary>
    public sealed class Config
    {
        public const int BufferAdaptive = 0, BufferOff = -1;

        public Game Game;
        /// <summary>What a native library's ls_game_entry returned.</summary>
        public IntPtr NativeGame;
        public string Ticket, Server, ServerKey, Name, Watch;
        public byte[] Content;
        public int BufferFrames;
        public Action<Frame> OnFrame;
        public Action<Cue> OnCue;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Status
    {
        public const uint NoSeat = uint.MaxValue;

        internal uint Size;
        public State State;
        public uint Seat, Seats, TickHz, Frame, Buffered, RoundTripMs, LatencyMs, LossPerMille;
        public uint Filled, Desyncs, Reconnects, Epoch;
        public ulong Checksum;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 32)] byte[] room;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 256)] byte[] message;
        public uint DownloadBytes, DownloadTotalBytes;

        public string Room => Text(room);
        public string Message => Text(message);

        static string Text(byte[] text) =>
            Encoding.UTF8.GetString(text, 0, Array.IndexOf(text, (byte)0));
    }

    /// <summary>A connection to a match. Keep it to one thread at a time.</summary>
    public sealed class Client : IDisposable
    {
        // IL2CPP calls back only into static methods, which find their client here.
        [ThreadStatic] static Client current;

        readonly Config config;
        readonly List<GCHandle> pinned = new List<GCHandle>();
        readonly Frame frame = new Frame();
        IntPtr handle;
        Exception thrown;
        string refusal = "";

        /// <exception cref="ArgumentException">The configuration cannot work.</exception>
        public Client(Config config)
        {
            this.config = config;
            var native = new Native.Config
            {
                Size = (uint)Marshal.SizeOf<Native.Config>(),
                BufferFrames = config.BufferFrames,
                Game = config.Game == null ? config.NativeGame : Pin(Describe(config.Game)),
                Ticket = PinText(config.Ticket),
                Server = PinText(config.Server),
                ServerKey = PinText(config.ServerKey),
                Name = PinText(config.Name),
                Watch = PinText(config.Watch),
                Content = new Native.Bytes(Pin(config.Content), config.Content?.Length ?? 0),
                OnFrame = config.OnFrame == null ? IntPtr.Zero : Native.Address(onFrame),
                OnCue = config.OnCue == null ? IntPtr.Zero : Native.Address(onCue),
            };
            var error = new Native.Sink { Write = Native.Address(onRefusal) };
            Client outer = Enter();
            handle = Native.ls_client_open(ref native, error);
            current = outer;
            if (handle != IntPtr.Zero)
                return;
            Dispose();
            throw new ArgumentException(refusal);
        }

        /// <summary>Call it once for each frame that you draw. It rethrows what your game or your
        /// callbacks threw.</summary>
        public State Update(uint buttons)
        {
            IntPtr client = Handle;
            Client outer = Enter();
            State state = Native.ls_client_update(client, buttons);
            current = outer;
            Exception failure = thrown;
            thrown = null;
            if (failure != null)
                ExceptionDispatchInfo.Capture(failure).Throw();
            return state;
        }

        public Status Status
        {
            get
            {
                var status = new Status { Size = (uint)Marshal.SizeOf<Status>() };
                Native.ls_client_get_status(Handle, ref status);
                return status;
            }
        }

        /// <summary>The confirmed state of a C# game, or null.</summary>
        public IMatch Match =>
            config.Game == null || NativeMatch == IntPtr.Zero ? null : MatchOf(NativeMatch);

        /// <summary>The confirmed state of a native game, good until the next Update.</summary>
        public IntPtr NativeMatch => Native.ls_client_match(Handle);

        /// <summary>Where to draw the player's own character, if a native game predicts.</summary>
        public Pose? Pose
        {
            get
            {
                const float one = 65536;
                Native.Pose pose;
                if (!Native.ls_client_pose(Handle, out pose))
                    return null;
                return new Pose
                {
                    X = pose.X / one, Y = pose.Y / one, Z = pose.Z / one,
                    FacingDegrees = pose.Facing / one,
                    Animation = Native.Text(pose.Animation),
                    AnimationFrame = pose.AnimationFrame,
                };
            }
        }

        public bool Command(byte[] data) =>
            Native.ls_client_command(Handle, data, (UIntPtr)data.Length);

        public void Dispose()
        {
            Native.ls_client_close(handle);
            handle = IntPtr.Zero;
            pinned.ForEach(pin => pin.Free());
            pinned.Clear();
        }

        IntPtr Handle
        {
            get
            {
                if (handle == IntPtr.Zero)
                    throw new ObjectDisposedException(nameof(Client));
                return handle;
            }
        }

        Client Enter()
        {
            Client outer = current;
            current = this;
            return outer;
        }

        IntPtr Pin(object value)
        {
            if (value == null)
                return IntPtr.Zero;
            pinned.Add(GCHandle.Alloc(value, GCHandleType.Pinned));
            return pinned[pinned.Count - 1].AddrOfPinnedObject();
        }

        IntPtr PinText(string text) => Pin(text == null ? null : Encoding.UTF8.GetBytes(text + "\0"));

        Native.Game Describe(Game game) => new Native.Game
        {
            InterfaceVersion = 1,
            Size = (uint)Marshal.SizeOf<Native.Game>(),
            Name = PinText(game.Name),
            Rules = game.Rules,
            Create = game.Create == null ? IntPtr.Zero : Native.Address(create),
            Destroy = Native.Address(destroy),
            Step = Native.Address(step),
            Save = Native.Address(save),
            Load = Native.Address(load),
            TickHz = game.TickHz,
            LegalBits = game.LegalBits,
            PressBits = game.PressBits,
        };

        // What the library calls. An exception must not cross it, so Update rethrows the first.

        static readonly Native.WriteFunction onRefusal = OnRefusal;
        static readonly Native.FrameFunction onFrame = OnFrame, step = Step;
        static readonly Native.CueFunction onCue = OnCue;
        static readonly Native.CreateFunction create = Create;
        static readonly Native.DestroyFunction destroy = Destroy;
        static readonly Native.SaveFunction save = Save;
        static readonly Native.LoadFunction load = Load;

        static IMatch MatchOf(IntPtr match) => (IMatch)GCHandle.FromIntPtr(match).Target;

        static void Keep(Exception failure) => current.thrown = current.thrown ?? failure;

        [MonoPInvokeCallback(typeof(Native.WriteFunction))]
        static void OnRefusal(IntPtr context, IntPtr data, UIntPtr size) =>
            current.refusal += Encoding.UTF8.GetString(new Native.Bytes(data, (int)size).Copy());

        [MonoPInvokeCallback(typeof(Native.FrameFunction))]
        static void OnFrame(IntPtr context, ref Native.Frame frame)
        {
            try { current.config.OnFrame(frame.CopyTo(current.frame)); }
            catch (Exception failure) { Keep(failure); }
        }

        [MonoPInvokeCallback(typeof(Native.CueFunction))]
        static void OnCue(IntPtr context, ref Native.Cue cue)
        {
            try { current.config.OnCue(cue.Copy()); }
            catch (Exception failure) { Keep(failure); }
        }

        [MonoPInvokeCallback(typeof(Native.CreateFunction))]
        static IntPtr Create(ref Native.Setup setup, Native.Sink error)
        {
            try
            {
                IMatch match = current.config.Game.Create(setup.Copy());
                return match == null ? IntPtr.Zero : GCHandle.ToIntPtr(GCHandle.Alloc(match));
            }
            catch (Exception failure)
            {
                Keep(failure);
                error.Put(Encoding.UTF8.GetBytes(failure.Message));
                return IntPtr.Zero;
            }
        }

        [MonoPInvokeCallback(typeof(Native.DestroyFunction))]
        static void Destroy(IntPtr match) => GCHandle.FromIntPtr(match).Free();

        [MonoPInvokeCallback(typeof(Native.FrameFunction))]
        static void Step(IntPtr match, ref Native.Frame frame)
        {
            try { MatchOf(match).Step(frame.CopyTo(current.frame)); }
            catch (Exception failure) { Keep(failure); }
        }

        [MonoPInvokeCallback(typeof(Native.SaveFunction))]
        static void Save(IntPtr match, Native.Sink snapshot)
        {
            try { snapshot.Put(MatchOf(match).Save()); }
            catch (Exception failure) { Keep(failure); }
        }

        [MonoPInvokeCallback(typeof(Native.LoadFunction))]
        static bool Load(IntPtr match, Native.Bytes snapshot)
        {
            try { return MatchOf(match).Load(snapshot.Copy()); }
            catch (Exception failure) { Keep(failure); }
            return false;
        }

        // Ahead-of-time compilers know this attribute by its name alone.
        sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) { }
        }
    }

#pragma warning disable 649 // The library fills in these fields.

    // The C structs, field for field. Game stops after the last one that a C# game sets.
    static class Native
    {
        const string Library = "lockstep";
        const CallingConvention C = CallingConvention.Cdecl;

        public struct Bytes
        {
            IntPtr data, size;

            public Bytes(IntPtr data, int size)
            {
                this.data = data;
                this.size = (IntPtr)size;
            }

            public byte[] Copy()
            {
                var copy = new byte[(int)size];
                if (copy.Length > 0)
                    Marshal.Copy(data, copy, 0, copy.Length);
                return copy;
            }
        }

        public struct Sink
        {
            public IntPtr Write, Context;

            public void Put(byte[] bytes)
            {
                var write = Marshal.GetDelegateForFunctionPointer<WriteFunction>(Write);
                GCHandle pin = GCHandle.Alloc(bytes, GCHandleType.Pinned);
                write(Context, pin.AddrOfPinnedObject(), (UIntPtr)bytes.Length);
                pin.Free();
            }
        }

        public struct Setup
        {
            public ulong Seed;
            public uint Seats, TickHz, Rules;
            public IntPtr World;
            public Bytes Content;
            public IntPtr Opened;
            public Bytes Progress;

            public Lockstep.Setup Copy() => new Lockstep.Setup
            {
                Seed = Seed, Seats = Seats, TickHz = TickHz, Rules = Rules, World = Text(World),
                Content = Content.Copy(), Progress = Progress.Copy(),
            };
        }

        public struct Event
        {
            public EventKind Kind;
            public uint Seat;
            public Bytes Data;
        }

        public struct Frame
        {
            public uint Number, Seats;
            public IntPtr Inputs, Filled, Events;
            public uint EventCount;

            public Lockstep.Frame CopyTo(Lockstep.Frame frame)
            {
                frame.Number = Number;
                Array.Resize(ref frame.Inputs, (int)Seats);
                Array.Resize(ref frame.Filled, (int)Seats);
                for (int seat = 0; seat < Seats; seat++)
                {
                    frame.Inputs[seat] = unchecked((uint)Marshal.ReadInt32(Inputs, 4 * seat));
                    frame.Filled[seat] = Marshal.ReadByte(Filled, seat) != 0;
                }
                frame.Events.Clear();
                for (int i = 0; i < EventCount; i++)
                {
                    var e = Marshal.PtrToStructure<Event>(Events + i * Marshal.SizeOf<Event>());
                    frame.Events.Add(
                        new Lockstep.Event { Kind = e.Kind, Seat = e.Seat, Data = e.Data.Copy() });
                }
                return frame;
            }
        }

        public struct Cue
        {
            public uint Frame, Seat;
            public IntPtr Kind, Value, Subject;

            public Lockstep.Cue Copy() => new Lockstep.Cue
            {
                Frame = Frame, Seat = Seat,
                Kind = Text(Kind), Value = Text(Value), Subject = Text(Subject),
            };
        }

        public struct Pose
        {
            public int X, Y, Z, Facing;
            public IntPtr Animation;
            public uint AnimationFrame;
        }

        public struct Game
        {
            public uint InterfaceVersion, Size;
            public IntPtr Name;
            public uint Rules;
            public IntPtr Create, Destroy, Step, Save, Load;
            public uint OldestRules, TickHz, LegalBits, PressBits;
        }

        public struct Config
        {
            public uint Size;
            public int BufferFrames;
            public IntPtr Game, Ticket, Server, ServerKey, Name, Watch;
            public Bytes Content;
            public IntPtr OnFrame, OnCue, Context;
        }

        [UnmanagedFunctionPointer(C)]
        public delegate void WriteFunction(IntPtr context, IntPtr data, UIntPtr size);
        [UnmanagedFunctionPointer(C)]
        public delegate void FrameFunction(IntPtr context, ref Frame frame);
        [UnmanagedFunctionPointer(C)]
        public delegate void CueFunction(IntPtr context, ref Cue cue);
        [UnmanagedFunctionPointer(C)]
        public delegate IntPtr CreateFunction(ref Setup setup, Sink error);
        [UnmanagedFunctionPointer(C)]
        public delegate void DestroyFunction(IntPtr match);
        [UnmanagedFunctionPointer(C)]
        public delegate void SaveFunction(IntPtr match, Sink snapshot);
        [UnmanagedFunctionPointer(C)]
        [return: MarshalAs(UnmanagedType.I1)]
        public delegate bool LoadFunction(IntPtr match, Bytes snapshot);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ls_client_open(ref Config config, Sink error);
        [DllImport(Library, CallingConvention = C)]
        public static extern void ls_client_close(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern State ls_client_update(IntPtr client, uint buttons);
        [DllImport(Library, CallingConvention = C)]
        public static extern void ls_client_get_status(IntPtr client, ref Status status);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ls_client_match(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        [return: MarshalAs(UnmanagedType.I1)]
        public static extern bool ls_client_pose(IntPtr client, out Pose pose);
        [DllImport(Library, CallingConvention = C)]
        [return: MarshalAs(UnmanagedType.I1)]
        public static extern bool ls_client_command(IntPtr client, byte[] data, UIntPtr size);

        public static IntPtr Address<T>(T function) => Marshal.GetFunctionPointerForDelegate(function);

        public static string Text(IntPtr text)
        {
            int size = 0;
            while (text != IntPtr.Zero && Marshal.ReadByte(text, size) != 0)
                size++;
            return Encoding.UTF8.GetString(new Bytes(text, size).Copy());
        }
    }
}
